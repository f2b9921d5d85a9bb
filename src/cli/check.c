#include "base/log.h"
#include "cli/command.h"
#include "cli/rehearsal.h"
#include "config/printer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Opening a camera would disturb a daemon that uses it, and reading a pipe would eat its frames.
static bool is_safe_to_read(const struct source_request *request)
{
    const char *path = request->settings->path;
    struct stat status;
    return !source_is_reopenable(request) && strcmp(path, "-") != 0 &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static bool read_info(const struct source_request *request, struct source_info *info,
                      struct error *error)
{
    struct source *source = source_open(request, error);
    if (!source) {
        return false;
    }
    enum source_status status = SOURCE_WAITING;
    while (status == SOURCE_WAITING || status == SOURCE_CORRUPT) {
        struct frame frame;
        status = source_read(source, NULL, INFINITY, &frame, error);
    }
    if (status == SOURCE_LAYOUT) {
        *info = *source_info(source);
    } else if (status == SOURCE_END) {
        error_set(error, EX_DATAERR, "%s holds no frame", request->settings->path);
    }
    source_close(source);
    return status == SOURCE_LAYOUT;
}

// The plan is printed as comments, so that the whole output is a valid configuration.
static bool print_plan(const struct pipeline *pipeline, struct error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return error_no_memory(error);
    }
    pipeline_print(pipeline, out);
    fclose(out);
    for (char *rest = text; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        if (*line) {
            printf("# %s\n", line);
        } else {
            puts("#");
        }
    }
    free(text);
    return true;
}

static void warn_of_settings(const struct camera_settings *settings, const struct layout *layout)
{
    struct framing framing;
    if (!framing_find(&settings->source.framing, layout, &framing, &(struct error){0})) {
        return; // planning will report the error
    }
    const struct product_settings products = camera_products(settings);
    analyzers_warn(&settings->analyzers, &products, framing.width, framing.height);
}

static bool check(const struct invocation *invocation, const struct config *config,
                  struct error *error)
{
    (void)invocation;
    const struct source_request request = camera_source_request(&config->camera, NULL);
    const bool guessed = !is_safe_to_read(&request);
    struct source_info info = rehearsal_guess_source(&config->camera);
    if (!config_verify(config, error)) {
        return false;
    }
    printer_write(&config_options, config, stdout);
    if (!guessed && !read_info(&request, &info, error)) {
        return false;
    }
    warn_of_settings(&config->camera, &info.layout);

    struct camera camera;
    bool planned = rehearsal_plan(&camera, config, &config->camera, &info, error);
    if (planned) {
        printf("\n# The plan for %d x %d %s%s\n", info.layout.width, info.layout.height,
               info.format, guessed ? " (assumed: check leaves a live source alone)" : "");
        planned = print_plan(camera.pipeline, error);
    }
    camera_close(&camera);
    return planned;
}

const struct subcommand check_command = {
    .name = "check",
    .operands = "[SOURCE]",
    .help = "Validate the configuration and test the device; print the settings and memory use.",
    .max_operands = 1,
    .operand_is_source = true,
    .run = check,
};
