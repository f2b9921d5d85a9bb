#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "gpu/internal.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIP_ALIGNMENT = 64, // pixels
    SMALL_GROUP = 64,     // work-items
    LARGE_GROUP = 256,    // work-items
    RELEASE_TIMEOUT_MS = 200,
};

static bool check_settings(const void *values, struct option_problem *problem)
{
    const struct gpu_settings *settings = values;
    if (settings->strip_width % STRIP_ALIGNMENT != 0) {
        return option_refuse(problem, "strip_width", "must be a multiple of 64, such as %d",
                             round_up(settings->strip_width, STRIP_ALIGNMENT));
    }
    return true;
}

static const struct option_spec options[] = {
    {OPTION(struct gpu_settings, device, TEXT), .text = "auto",
     .help = "auto (a GPU if one works and keeps up, or else the CPU), gpu, cpu, or part of a "
             "device's name."},
    {OPTION(struct gpu_settings, storage, CHOICE),
     .choices = (const char *const[]){"auto", "image", "buffer", NULL},
     .help = "Where planes are kept: by default, images on a board's GPU, and else buffers."},
    {OPTION(struct gpu_settings, kernels, CHOICE),
     .choices = (const char *const[]){"auto", "tile", "strip", NULL},
     .help = "The kernel family: tile on a GPU and strip on a CPU, by default."},
    {OPTION(struct gpu_settings, strip_width, INT), .initial = 512, .min = 64, .max = 4096,
     .help = "The most columns that a strip kernel walks at once; a multiple of 64."},
    {OPTION(struct gpu_settings, zero_copy, BOOL),
     .help = "Let the GPU read the camera's DMA buffers in place, if its driver can."},
    {OPTION(struct gpu_settings, self_test, BOOL), .initial = true,
     .help = "Whether a device must measure a known frame rightly before it is used."},
};

const struct option_table gpu_options = {OPTION_TABLE(options), .check = check_settings};

static bool is_wanted(const struct gpu_candidate *candidate, const char *wanted)
{
    if (strcasecmp(wanted, "cpu") == 0) {
        return candidate->traits.cpu;
    }
    if (strcasecmp(wanted, "gpu") == 0) {
        return !candidate->traits.cpu;
    }
    return strcasecmp(wanted, "auto") == 0 || strcasestr(candidate->traits.name, wanted) ||
           strcasestr(candidate->platform_name, wanted);
}

static bool refuse(const struct gpu_survey *survey, const char *wanted, struct error *error)
{
    if (survey->count == 0) {
        return error_set(error, EX_UNAVAILABLE, "no OpenCL device was found. %s", survey->advice);
    }
    char buffer[400];
    struct text found = text_over(buffer, sizeof buffer);
    for (int i = 0; i < survey->count; i++) {
        const struct gpu_candidate *candidate = &survey->candidates[i];
        const char *kind = candidate->traits.cpu ? "a CPU" : "a GPU";
        text_printf(&found, "%s\"%s\" (%s)", i ? ", " : "", candidate->traits.name,
                    candidate->rejection ? candidate->rejection : kind);
    }
    return error_set(error, EX_UNAVAILABLE,
                     "no usable OpenCL device matches opencl.device = \"%s\". Found: %s. %s",
                     wanted, buffer, survey->advice);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

// libmali's driver version is always "3.0", but its platform's changes. A CPU's version names its
// instruction set, which is all that matters of it. A stored program has passed the self-test, so
// programs built with the self-test off get other keys.
static uint64_t identify(const struct gpu *gpu)
{
    const struct gpu_candidate *chosen = &gpu->chosen;
    uint64_t hash = hash_text(HASH_START, gpu->settings.self_test ? "tested" : "untested");
    char version[GPU_LONGEST_TEXT] = "";
    clGetPlatformInfo(chosen->platform, CL_PLATFORM_VERSION, sizeof version, version, NULL);
    hash = hash_text(hash, version);
    clGetDeviceInfo(chosen->device, CL_DEVICE_VERSION, sizeof version, version, NULL);
    hash = hash_text(hash, version);
    hash = hash_text(hash, chosen->driver);
    return hash_text(hash, chosen->traits.cpu ? "" : chosen->traits.name);
}

int gpu_find(const char *wanted, struct gpu_traits found[GPU_MAX_DEVICES])
{
    struct gpu_survey survey;
    gpu_survey(&survey);
    int count = 0;
    for (int i = 0; i < survey.count; i++) {
        const struct gpu_candidate *candidate = &survey.candidates[i];
        if (!candidate->rejection && is_wanted(candidate, wanted)) {
            found[count++] = candidate->traits;
        }
    }
    return count;
}

void gpu_start_planning(struct gpu *gpu, enum gpu_programs source)
{
    const struct gpu_traits *traits = &gpu->chosen.traits;
    // Larger groups pay on a discrete GPU; a board's has few cores, and few registers.
    const bool discrete = !traits->shares_memory && !traits->cpu;
    const size_t wanted = discrete ? LARGE_GROUP : SMALL_GROUP;
    gpu->default_group = MIN(wanted, traits->max_group);
    gpu->source = source;
    gpu->lacks_programs = false;
}

void gpu_follow_compiling(struct gpu *gpu, void (*on_progress)(int percent))
{
    gpu->on_progress = on_progress;
}

bool gpu_lacks_programs(const struct gpu *gpu)
{
    return gpu->lacks_programs;
}

static bool choose(struct gpu *gpu, struct error *error)
{
    struct gpu_survey survey;
    gpu_survey(&survey);
    const struct gpu_candidate *best = NULL;
    for (int i = 0; i < survey.count; i++) {
        const struct gpu_candidate *candidate = &survey.candidates[i];
        if (!candidate->rejection && is_wanted(candidate, gpu->settings.device) &&
            (!best || (best->traits.cpu && !candidate->traits.cpu))) {
            best = candidate;
        }
    }
    if (!best) {
        return refuse(&survey, gpu->settings.device, error);
    }
    for (int i = 0; i < survey.count && best->traits.cpu && !gpu_cache_build_dir(); i++) {
        const struct gpu_candidate *candidate = &survey.candidates[i];
        if (candidate->rejection && is_wanted(candidate, gpu->settings.device)) {
            log_warning("passing over %s: %s", candidate->traits.name, candidate->rejection);
        }
    }
    gpu->chosen = *best;
    gpu->identity = identify(gpu);
    gpu_start_planning(gpu, GPU_COMPILE_IF_MISSING);
    if (gpu->settings.storage == STORAGE_IMAGE && !best->traits.images) {
        return error_set(error, EX_CONFIG, "%s has no images: set opencl.storage = \"buffer\"",
                         best->traits.name);
    }
    return true;
}

static bool create_queues(struct gpu *gpu, struct error *error)
{
    cl_int status = gpu_take_context(gpu);
    if (status == CL_SUCCESS) {
        gpu->queue = clCreateCommandQueue(gpu->context, gpu->chosen.device, 0, &status);
    }
    const struct gpu_traits *traits = &gpu->chosen.traits;
    const bool has_cores = traits->likes_strips && traits->compute_units > 1;
    if (status == CL_SUCCESS && (has_cores || !traits->shares_memory)) {
        gpu->second_queue = clCreateCommandQueue(gpu->context, gpu->chosen.device, 0, &status);
    }
    if (status == CL_SUCCESS && !traits->shares_memory) {
        gpu->upload_queue = clCreateCommandQueue(gpu->context, gpu->chosen.device, 0, &status);
    }
    return gpu_check(status, "opening the device", error);
}

struct gpu *gpu_open(const struct gpu_settings *settings, struct error *error)
{
    struct gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        error_set(error, EX_OSERR, "out of memory");
        return NULL;
    }
    gpu->settings = *settings;
    if (!gpu_prepare_drivers(error) || !choose(gpu, error) || !create_queues(gpu, error)) {
        gpu_close(gpu);
        return NULL;
    }
    return gpu;
}

// PoCL's workers let go of a command a moment after it has finished. If theirs were the last
// reference, they would tear the compiler down while the process exits.
static void release_context_last(cl_context context)
{
    for (int waited_ms = 0; waited_ms < RELEASE_TIMEOUT_MS; waited_ms++) {
        cl_uint references = 0;
        clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL);
        if (references <= 1) {
            break;
        }
        poll(NULL, 0, 1);
    }
    clReleaseContext(context);
}

void gpu_close(struct gpu *gpu)
{
    if (!gpu) {
        return;
    }
    const cl_command_queue queues[] = {gpu->queue, gpu->second_queue, gpu->upload_queue};
    for (size_t i = 0; i < COUNT_OF(queues) && queues[i]; i++) {
        clReleaseCommandQueue(queues[i]);
    }
    if (gpu->context && gpu_leave_context(gpu)) {
        release_context_last(gpu->context);
    }
    arena_free(&gpu->arena);
    free(gpu);
}

const struct gpu_traits *gpu_traits(const struct gpu *gpu)
{
    return &gpu->chosen.traits;
}

const struct gpu_settings *gpu_opened_with(const struct gpu *gpu)
{
    return &gpu->settings;
}
