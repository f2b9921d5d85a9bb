#include "daemon/camera.h"

#include <string.h>

static bool open_folder(struct setup *setup, const struct setup *previous, struct error *error)
{
    const bool suits = previous->config && strcmp(previous->config->name, setup->config->name) == 0;
    setup->folder = suits ? previous->folder : state_folder_open(setup->config, error);
    return setup->folder;
}

static bool open_gpu(struct setup *setup, const struct setup *previous, struct error *error)
{
    const struct gpu_settings *settings = &setup->config->pipeline.opencl;
    const bool suits = previous->config &&
                       config_same(&previous->config->pipeline.opencl, settings, sizeof *settings);
    setup->gpu = suits ? previous->gpu : gpu_open(settings, error);
    return setup->gpu;
}

static bool reads_stdin(const struct source_settings *source)
{
    return source->command.count == 0 && strcmp(source->path, "-") == 0;
}

static bool open_feed(struct setup *setup, const struct setup *previous, int wake_fd,
                      struct error *error)
{
    if (previous->feed && feed_suits(previous->feed, setup->config)) {
        setup->feed = previous->feed;
        return true;
    }
    if (previous->feed && reads_stdin(&previous->feed->settings) &&
        reads_stdin(&setup->config->source)) {
        return error_set(error, EX_CONFIG,
                         "standard input cannot be read anew with other source settings or "
                         "channels; restart the daemon");
    }
    setup->feed = feed_open(setup->config, wake_fd, error);
    return setup->feed;
}

bool setup_open(struct setup *setup, const struct setup *previous, int wake_fd, struct error *error)
{
    const struct config *config = setup->config;
    if (!config_verify(config, error) || !open_feed(setup, previous, wake_fd, error) ||
        !open_folder(setup, previous, error) || !open_gpu(setup, previous, error)) {
        return false;
    }
    setup->judge =
        judge_open(&config->judge, &config->schema, state_folder_path(setup->folder), error);
    return setup->judge;
}

void setup_close(struct setup *setup, const struct setup *kept)
{
    pipeline_free(setup->pipeline);
    judge_close(setup->judge);
    if (setup->feed != kept->feed) {
        feed_close(setup->feed);
    }
    if (setup->gpu != kept->gpu) {
        gpu_close(setup->gpu);
    }
    if (setup->folder != kept->folder) {
        state_folder_close(setup->folder);
    }
    config_free(setup->owned_config);
    *setup = (struct setup){0};
}
