#include "pipeline/device_choice.h"

#include "base/log.h"
#include "pipeline/loader.h"
#include "pipeline/self_test.h"
#include "pipeline/warnings.h"

#include <strings.h>

static bool is_auto(const struct gpu_settings *settings)
{
    return strcasecmp(settings->device, "auto") == 0;
}

static bool has_device(const char *kind)
{
    struct gpu_traits found[GPU_MAX_DEVICES];
    return gpu_find(kind, found) > 0;
}

static struct gpu *open_cpu(const struct gpu_settings *settings, struct error *error)
{
    struct gpu_settings for_cpu = *settings;
    snprintf(for_cpu.device, sizeof for_cpu.device, "cpu");
    return gpu_open(&for_cpu, error);
}

bool device_choice_open(struct device_choice *choice, const struct gpu_settings *settings,
                        struct error *error)
{
    *choice = (struct device_choice){.gpu = gpu_open(settings, error)};
    if (!is_auto(settings)) {
        return choice->gpu;
    }
    if (choice->gpu) {
        choice->may_fall_back = !gpu_traits(choice->gpu)->cpu && has_device("cpu");
    } else if (error->code == EX_UNAVAILABLE && has_device("gpu") && has_device("cpu")) {
        log_warning("using the CPU, since the GPU cannot be opened: %s", error->message);
        choice->gpu = open_cpu(settings, error);
    }
    return choice->gpu;
}

void device_choice_close(struct device_choice *choice)
{
    gpu_close(choice->gpu);
    *choice = (struct device_choice){0};
}

// The kernels passed the thorough test when they were compiled. The quick test finds a GPU that has
// gone wrong since. On a CPU it runs only to warm the kernels up.
static struct pipeline *plan_and_test(struct device_choice *choice,
                                      const struct pipeline_request *request,
                                      const struct device_demands *demands, struct error *error)
{
    const bool trusts_failures = !demands->retry_failures && choice->may_fall_back;
    struct pipeline *pipeline = loader_plan(
        choice->gpu, request, trusts_failures ? LOADER_TRUST_FAILURES : LOADER_TRY_AGAIN, error);
    const bool needs_test = !choice->tested && !gpu_traits(choice->gpu)->cpu;
    if (!pipeline || !(demands->warm || needs_test)) {
        return pipeline;
    }
    if (!self_test_run(pipeline, request, PLAIN_QUICK, NULL, error)) {
        pipeline_free(pipeline);
        return NULL;
    }
    choice->tested = true;
    return pipeline;
}

// Opens `cpu` and plans on it. The caller closes it, whatever the result.
static struct pipeline *plan_on_cpu(struct device_choice *cpu, const struct device_choice *gpu,
                                    const struct pipeline_request *request,
                                    const struct device_demands *demands, struct error *error)
{
    *cpu = (struct device_choice){.gpu = open_cpu(gpu_opened_with(gpu->gpu), error)};
    if (!cpu->gpu) {
        return NULL;
    }
    return plan_and_test(cpu, request, demands, error);
}

// `error` comes in as the GPU's failure.
static struct pipeline *replace_failed_gpu(struct device_choice *choice,
                                           const struct pipeline_request *request,
                                           const struct device_demands *demands,
                                           struct error *error)
{
    log_warning("using the CPU, since %s cannot be used: %s", gpu_traits(choice->gpu)->name,
                error->message);
    struct device_choice cpu;
    struct pipeline *pipeline = plan_on_cpu(&cpu, choice, request, demands, error);
    if (!pipeline) {
        device_choice_close(&cpu);
        return NULL;
    }
    device_choice_close(choice);
    *choice = cpu;
    return pipeline;
}

// Returns the CPU's pipeline, and frees `on_gpu`, if only the CPU keeps up.
static struct pipeline *replace_slow_gpu(struct device_choice *choice, struct pipeline *on_gpu,
                                         double gpu_seconds, const struct pipeline_request *request,
                                         const struct device_demands *demands)
{
    const double period = 1 / demands->fps;
    struct device_choice cpu;
    struct error error;
    double cpu_seconds = INFINITY;
    struct pipeline *on_cpu = plan_on_cpu(&cpu, choice, request, demands, &error);
    if (!on_cpu || !self_test_time(on_cpu, period, &cpu_seconds, &error) || cpu_seconds > period) {
        pipeline_free(on_cpu);
        device_choice_close(&cpu);
        return on_gpu;
    }
    log_warning("using the CPU, since %s cannot keep up with %.4g frames a second: a frame takes "
                "it %.1f ms, and the CPU %.1f ms. To keep the GPU, set opencl.device = \"gpu\"",
                gpu_traits(choice->gpu)->name, demands->fps, 1e3 * gpu_seconds, 1e3 * cpu_seconds);
    pipeline_free(on_gpu);
    device_choice_close(choice);
    *choice = cpu;
    return on_cpu;
}

// For a GPU that may fall back to the CPU.
static struct pipeline *plan_on_gpu_or_cpu(struct device_choice *choice,
                                           const struct pipeline_request *request,
                                           const struct device_demands *demands,
                                           struct error *error)
{
    struct pipeline *pipeline = plan_and_test(choice, request, demands, error);
    double seconds = 0;
    if (pipeline && demands->fps > 0 &&
        !self_test_time(pipeline, 1 / demands->fps, &seconds, error)) {
        pipeline_free(pipeline);
        pipeline = NULL;
    }
    // A mistake in the configuration, or a full disk, is not the GPU's fault.
    if (!pipeline && error->code == EX_UNAVAILABLE) {
        return replace_failed_gpu(choice, request, demands, error);
    }
    if (pipeline && seconds * demands->fps > 1) {
        return replace_slow_gpu(choice, pipeline, seconds, request, demands);
    }
    return pipeline;
}

struct pipeline *device_choice_plan(struct device_choice *choice,
                                    const struct pipeline_request *request,
                                    const struct device_demands *demands, struct error *error)
{
    struct pipeline *pipeline = NULL;
    if (choice->may_fall_back) {
        pipeline = plan_on_gpu_or_cpu(choice, request, demands, error);
    } else {
        pipeline = plan_and_test(choice, request, demands, error);
    }
    choice->fps = demands->fps;
    if (!demands->quiet) {
        pipeline_warn(request->settings, &request->layout, gpu_traits(choice->gpu));
    }
    return pipeline;
}

bool device_choice_suits(const struct device_choice *choice, double fps)
{
    return fps <= choice->fps || !choice->may_fall_back;
}
