#include "base/text.h"
#include "cli/command.h"
#include "cli/rehearsal.h"
#include "pipeline/self_test.h"

#include <stdlib.h>

// Says whether the device does what the configuration asks, and how fast.
static bool try_device(const struct config *config, const struct camera_settings *settings,
                       struct error *error)
{
    const struct source_info source = rehearsal_guess_source(settings);
    struct camera camera;
    double seconds = 0;
    const bool works = rehearsal_plan(&camera, config, settings, &source, error) &&
                       self_test_time(camera.pipeline, 0, &seconds, error);
    camera_close(&camera);
    if (!works) {
        return false;
    }
    const char *verdict = "runs the kernels";
    if (settings->pipeline.opencl.self_test) {
        verdict = "measures the known frame rightly";
    }
    printf("    %s; %.2f ms for a frame of %d x %d %s", verdict, 1e3 * seconds, source.layout.width,
           source.layout.height, source.format);
    if (seconds * source.fps > 1) {
        printf(", too slow for %.4g a second", source.fps);
    }
    putchar('\n');
    return true;
}

static bool try_gpu(const struct config *config, const struct gpu_traits *gpu, struct error *error)
{
    struct camera_settings *settings = malloc(sizeof *settings);
    if (!settings) {
        return error_no_memory(error);
    }
    *settings = config->camera;
    struct gpu_settings *opencl = &settings->pipeline.opencl;
    snprintf(opencl->device, sizeof opencl->device, "%s", gpu->name);
    const bool works = try_device(config, settings, error);
    free(settings);
    return works;
}

// The CPU device is not tested. On a board it would compile for minutes, and there is no other
// device to fall back to anyway.
static bool print_verdict(const void *config, const struct gpu_traits *device)
{
    if (device->cpu) {
        puts("    not tested here: `camstat check --set opencl.device=cpu` tests it");
        return true;
    }
    fflush(stdout);
    struct error error;
    if (!try_gpu(config, device, &error)) {
        text_blank_controls(error.message);
        printf("    cannot be used: %s\n", error.message);
        return false;
    }
    return true;
}

static bool probe(const struct invocation *invocation, const struct config *config,
                  struct error *error)
{
    (void)invocation;
    source_probe(stdout);
    putchar('\n');
    // Flush first, because a broken OpenCL driver can crash the process.
    if (!command_flush(error)) {
        return false;
    }
    gpu_probe(stdout, print_verdict, config);
    return true;
}

const struct subcommand probe_command = {
    .name = "probe",
    .help = "List the cameras and the OpenCL devices, and test each GPU.",
    .run = probe,
};
