#include "pipeline/loader.h"

#include "base/log.h"
#include "gpu/cache.h"
#include "pipeline/self_test.h"

#include <stdlib.h>

static bool test_kernels(const struct compiler_job *job, struct pipeline *pipeline,
                         const struct pipeline_request *request, struct answers *answers,
                         struct error *error)
{
    const struct answers *cpu_answers = job->cpu_answers.count > 0 ? &job->cpu_answers : NULL;
    if (!self_test_run(pipeline, request, PLAIN_THOROUGH, cpu_answers, error)) {
        return false;
    }
    if (!job->wants_answers) {
        return true;
    }
    return self_test_answer(pipeline, answers, error);
}

bool loader_compile(const struct compiler_job *job, struct answers *answers, struct error *error)
{
    struct gpu *gpu = gpu_open(&job->settings.opencl, error);
    if (!gpu) {
        return false;
    }
    gpu_follow_compiling(gpu, compiler_report_progress);
    struct schema schema = {0};
    pipeline_describe(&job->settings, &schema);
    const struct pipeline_request request = {
        .settings = &job->settings,
        .schema = &schema,
        .layout = job->layout,
        .framing = job->framing,
        .inspectable = job->inspectable,
    };
    struct pipeline *pipeline = pipeline_plan(gpu, &request, error);
    const bool done = pipeline && test_kernels(job, pipeline, &request, answers, error) &&
                      gpu_store_programs(gpu, error);
    pipeline_free(pipeline);
    gpu_close(gpu);
    arena_free(&schema.arena);
    return done;
}

// The caller frees it. NULL if memory is short.
static struct compiler_job *make_job(const struct pipeline_request *request,
                                     const struct gpu_settings *opencl)
{
    struct compiler_job *job = calloc(1, sizeof *job);
    if (!job) {
        return NULL;
    }
    job->settings = *request->settings;
    job->settings.opencl = *opencl;
    job->layout = request->layout;
    job->framing = request->framing;
    job->inspectable = request->inspectable;
    snprintf(job->cache, sizeof job->cache, "%s", gpu_cache_folder());
    return job;
}

// Turns off the metrics that plain C answers for. Returns whether anything is left to measure.
static bool leave_out_plain_metrics(struct pipeline_settings *settings,
                                    const struct pipeline_request *request)
{
    bool any_left = settings->patches.count > 0;
    for (int m = 0; m < METRIC_COUNT; m++) {
        struct metric_common *common = metric_settings_to_change(&settings->metrics, m);
        if (plain_answers_cover(request, m)) {
            common->enabled = false;
        }
        if (common->enabled) {
            any_left = true;
        }
    }
    return any_left;
}

// The CPU has another compiler, and runs the other family of kernels, so it will not share a GPU's
// mistakes. It is asked only for what plain C cannot answer, which by default is nothing. Without
// its answers the GPU is still checked against plain C.
static void ask_cpu(const struct pipeline_request *request, struct answers *answers)
{
    struct gpu_traits cpus[GPU_MAX_DEVICES];
    if (gpu_find("cpu", cpus) == 0) {
        return;
    }
    struct gpu_settings opencl;
    option_table_reset(&gpu_options, &opencl);
    snprintf(opencl.device, sizeof opencl.device, "cpu");
    opencl.kernels = cpus[0].likes_strips ? FAMILY_STRIP : FAMILY_TILE;
    struct compiler_job *job = make_job(request, &opencl);
    if (job && leave_out_plain_metrics(&job->settings, request)) {
        job->wants_answers = true;
        struct error error;
        if (!compiler_run(job, request->progress, answers, &error) && compiler_enabled()) {
            log_warning("the GPU's numbers cannot be compared with the CPU's: %s", error.message);
            answers->count = 0;
        }
    }
    free(job);
}

static bool compile_in_child(const struct gpu *gpu, const struct pipeline_request *request,
                             struct error *error)
{
    const struct gpu_settings *opencl = gpu_opened_with(gpu);
    struct answers cpu_answers = {0};
    if (!gpu_traits(gpu)->cpu && opencl->self_test) {
        ask_cpu(request, &cpu_answers);
    }
    struct compiler_job *job = make_job(request, opencl);
    if (!job) {
        return error_no_memory(error);
    }
    job->cpu_answers = cpu_answers;
    const bool done = compiler_run(job, request->progress, NULL, error);
    free(job);
    return done;
}

static struct pipeline *plan_here(struct gpu *gpu, const struct pipeline_request *request,
                                  enum gpu_programs source, struct error *error)
{
    gpu_start_planning(gpu, compiler_enabled() ? source : GPU_COMPILE_IF_MISSING);
    return pipeline_plan(gpu, request, error);
}

struct pipeline *loader_plan(struct gpu *gpu, const struct pipeline_request *request,
                             enum loader_retry retry, struct error *error)
{
    struct pipeline *pipeline = plan_here(gpu, request, GPU_STORED_ONLY, error);
    if (!gpu_lacks_programs(gpu)) {
        return pipeline;
    }
    if (retry == LOADER_TRUST_FAILURES && gpu_recall_failure(gpu, error)) {
        error_prefix(error, "it failed in the last day, and `camstat check` would try it again");
        return NULL;
    }
    if (compile_in_child(gpu, request, error) || !compiler_enabled()) {
        return plan_here(gpu, request, GPU_FRESHLY_STORED, error);
    }
    if (error->code == EX_UNAVAILABLE && !gpu_traits(gpu)->cpu) {
        gpu_remember_failure(gpu, error);
    }
    return NULL;
}
