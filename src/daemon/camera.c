#include "daemon/camera.h"

#include <string.h>

static bool open_folder(struct camera *camera, const struct camera *previous, struct error *error)
{
    const bool suits =
        previous->config && strcmp(previous->config->name, camera->config->name) == 0;
    camera->folder = suits ? previous->folder : state_folder_open(camera->config, error);
    return camera->folder;
}

static bool open_gpu(struct camera *camera, const struct camera *previous, struct error *error)
{
    const struct gpu_settings *settings = &camera->config->pipeline.opencl;
    const bool suits = previous->config &&
                       config_same(&previous->config->pipeline.opencl, settings, sizeof *settings);
    camera->gpu = suits ? previous->gpu : gpu_open(settings, error);
    return camera->gpu;
}

static bool reads_stdin(const struct source_settings *source)
{
    return source->command.count == 0 && strcmp(source->path, "-") == 0;
}

static bool open_input(struct camera *camera, const struct camera *previous, int wake_fd,
                       struct error *error)
{
    if (previous->input && input_suits(previous->input, camera->config)) {
        camera->input = previous->input;
        return true;
    }
    if (previous->input && reads_stdin(&previous->input->settings) &&
        reads_stdin(&camera->config->source)) {
        return error_set(error, EX_CONFIG,
                         "standard input cannot be read anew with other source settings or "
                         "channels; restart the daemon");
    }
    camera->input = input_open(camera->config, wake_fd, error);
    return camera->input;
}

bool camera_open(struct camera *camera, const struct camera *previous, int wake_fd,
                 struct error *error)
{
    const struct config *config = camera->config;
    if (!config_verify(config, error) || !open_input(camera, previous, wake_fd, error) ||
        !open_folder(camera, previous, error) || !open_gpu(camera, previous, error)) {
        return false;
    }
    camera->analyzers = analyzers_open(&config->analyzers, &config->schema,
                                       state_folder_path(camera->folder), error);
    return camera->analyzers;
}

void camera_close(struct camera *camera, const struct camera *kept)
{
    pipeline_free(camera->pipeline);
    analyzers_close(camera->analyzers);
    if (camera->input != kept->input) {
        input_close(camera->input);
    }
    if (camera->gpu != kept->gpu) {
        gpu_close(camera->gpu);
    }
    if (camera->folder != kept->folder) {
        state_folder_close(camera->folder);
    }
    config_free(camera->owned_config);
    *camera = (struct camera){0};
}
