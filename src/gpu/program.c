// Builds the embedded kernels.
#include "base/asset.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "gpu/internal.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum { MOST_BOUNDED_GROUPS = 128 };

static struct text begin_define(struct gpu_defines *defines, const char *name)
{
    struct text line =
        text_over(defines->text + defines->length, sizeof defines->text - defines->length);
    text_printf(&line, "#define %s ", name);
    return line;
}

static void end_define(struct gpu_defines *defines, struct text *line)
{
    text_add(line, "\n");
    assert(!line->overflowed); // the option tables bound every list
    defines->length += line->length;
}

void gpu_define(struct gpu_defines *defines, const char *name, int value)
{
    gpu_define_ints(defines, name, &value, 1);
}

void gpu_define_ints(struct gpu_defines *defines, const char *name, const int *values, int count)
{
    struct text line = begin_define(defines, name);
    for (int i = 0; i < count; i++) {
        text_printf(&line, "%s%d", i ? "," : "", values[i]);
    }
    end_define(defines, &line);
}

void gpu_define_floats(struct gpu_defines *defines, const char *name, const double *values,
                       int count)
{
    struct text line = begin_define(defines, name);
    for (int i = 0; i < count; i++) {
        // In hexadecimal, every compiler reads the same bits.
        text_printf(&line, "%s%af", i ? "," : "", (float)values[i]);
    }
    end_define(defines, &line);
}

static void fail_with_log(struct gpu_plan *plan, cl_program program, const char *path)
{
    cl_device_id device = plan->gpu->chosen.device;
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (log) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    }
    gpu_fail(plan, EX_UNAVAILABLE, "%s cannot build %s; try another opencl.kernels or device: %s",
             plan->gpu->chosen.traits.name, path, log ? log : "");
    free(log);
}

// Drivers differ in the language that they assume: from PoCL 5 on it is OpenCL C 3, which has other
// rules for pointers. So it is named, except that PoCL 7 then hides the image functions.
static const char *common_options(const struct gpu_plan *plan)
{
    if (gpu_plan_traits(plan)->cpu && gpu_uses_images(plan)) {
        return "-w";
    }
    return "-w -cl-std=CL1.2";
}

struct build_options {
    char text[64];
};

// The unused macro makes PoCL give each stored program a folder of its own. A binary must be loaded
// with the options that it was built with.
static struct build_options options_for(const struct gpu_plan *plan, uint64_t stored_key)
{
    struct build_options options;
    snprintf(options.text, sizeof options.text, "%s -DCACHE_KEY=0x%" PRIx64, common_options(plan),
             stored_key);
    return options;
}

static cl_program compile(struct gpu_plan *plan, const struct gpu_program *program)
{
    const char *texts[] = {program->defines, asset_find(program->path)};
    char *outlined = NULL;
    if (gpu_outlines(plan, &program->style)) {
        outlined = gpu_outline(plan, program, texts[1]);
        if (!outlined) {
            gpu_fail(plan, EX_OSERR, "out of memory");
            return NULL;
        }
        texts[1] = outlined;
    }
    cl_int status = CL_SUCCESS;
    cl_program handle =
        clCreateProgramWithSource(plan->gpu->context, COUNT_OF(texts), texts, NULL, &status);
    free(outlined);
    if (!gpu_plan_check(plan, status, "creating a program")) {
        return NULL;
    }
    const uint64_t stored_key = gpu_cache_build_dir() ? program->key : 0;
    const struct build_options options = options_for(plan, stored_key);
    if (clBuildProgram(handle, 0, NULL, options.text, NULL, NULL) != CL_SUCCESS) {
        fail_with_log(plan, handle, program->path);
        clReleaseProgram(handle);
        return NULL;
    }
    return handle;
}

static void log_source_only(struct gpu *gpu)
{
    if (!gpu->logged_source_only && !gpu_cache_build_dir()) {
        log_info("the driver of %s cannot keep compiled kernels, so each start compiles them",
                 gpu->chosen.traits.name);
    }
    gpu->logged_source_only = true;
}

cl_program gpu_load_or_compile(struct gpu_plan *plan, const struct gpu_program *program)
{
    struct gpu *gpu = plan->gpu;
    cl_program handle = NULL;
    const struct build_options options = options_for(plan, program->key);
    enum gpu_stored stored = gpu_cache_load(gpu, program->key, options.text, &handle);
    if (stored == STORED_BINARY) {
        return handle;
    }
    if (stored == STORED_REFUSED && gpu->source == GPU_FRESHLY_STORED) {
        gpu_cache_mark_source_only(program->key);
        stored = STORED_SOURCE_ONLY;
    }
    if (stored == STORED_SOURCE_ONLY) {
        log_source_only(gpu);
        return compile(plan, program);
    }
    if (stored == STORED_REFUSED) {
        gpu_cache_forget(program->key); // it is intact, so nothing else would replace it
    }
    if (gpu->source == GPU_COMPILE_IF_MISSING) {
        return compile(plan, program);
    }
    gpu->lacks_programs = true;
    gpu_fail(plan, EX_UNAVAILABLE,
             "%s was compiled, and yet cannot be loaded from %s; if the OpenCL driver has been "
             "upgraded, restart camstat",
             program->path, gpu_cache_folder());
    return NULL;
}

uint64_t gpu_program_key(const struct gpu_plan *plan, const struct gpu_program *program)
{
    const char *text = asset_find(program->path);
    assert(text);
    const char *options = common_options(plan);
    uint64_t key = hash_bytes(plan->gpu->identity, &program->launches, sizeof program->launches);
    key = hash_bytes(key, options, strlen(options));
    key = hash_bytes(key, program->defines, strlen(program->defines));
    return hash_bytes(key, text, strlen(text));
}

// Mesa 25.0 sets aside a Mali's local memory for the whole launch on every core, with each side
// rounded up to a power of two. A board's few cores are busy with far fewer groups than tiles.
// A CPU uses images only to stand in for such a GPU.
static bool bounds_rows(const struct gpu_plan *plan)
{
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    return traits->shares_memory && (!traits->cpu || gpu_uses_images(plan));
}

int gpu_tile_rows(const struct gpu_plan *plan, int columns, int rows)
{
    if (!bounds_rows(plan)) {
        return rows;
    }
    int most_rows = MOST_BOUNDED_GROUPS;
    for (int side = 1; side < columns && most_rows > 1; side *= 2) {
        most_rows /= 2;
    }
    return MIN(rows, most_rows);
}

// Only on armhf is there any doubt.
static bool host_has_neon(void)
{
#ifdef __arm__
    return getauxval(AT_HWCAP) & HWCAP_ARM_NEON;
#else
    return false;
#endif
}

struct gpu_program *gpu_program(struct gpu_plan *plan, const char *path,
                                const struct gpu_style *style, const struct gpu_defines *defines)
{
    struct gpu_defines all = {0};
    if (defines) {
        all = *defines;
    }
    gpu_define(&all, "TILE", style->tile);
    gpu_define(&all, "GROUP_X", style->group[0]);
    gpu_define(&all, "GROUP_Y", style->group[1]);
    gpu_define(&all, "STRIP_WIDTH", style->strip_width);
    gpu_define(&all, "BOUNDED_ROWS", bounds_rows(plan));
    gpu_define(&all, "PLANE_IMAGE", gpu_uses_images(plan));
    gpu_define(&all, "OUTLINED", gpu_outlines(plan, style));
    gpu_define(&all, "HOST_HAS_NEON", host_has_neon());
    char *text = gpu_host(plan, all.length + 1);
    struct gpu_program *program = gpu_host(plan, sizeof *program);
    if (program) {
        *program = (struct gpu_program){
            .path = path, .defines = memcpy(text, all.text, all.length), .style = *style};
    }
    return program;
}
