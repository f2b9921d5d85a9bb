// Builds the embedded kernels, each text once for a device.
#include "base/asset.h"
#include "base/hash.h"
#include "base/text.h"
#include "gpu/internal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// OpenCL C 1.2 is the default. Asking for it by name hides the image functions on PoCL 7.
#define BUILD_OPTIONS "-w"

struct built_program {
    struct built_program *next;
    uint64_t key;
    cl_program handle;
};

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

static cl_program build(struct gpu_plan *plan, const char *path, const char **texts, cl_uint count,
                        uint64_t key)
{
    const struct gpu *gpu = plan->gpu;
    cl_program program = gpu_cache_load(gpu, key);
    if (program) {
        if (clBuildProgram(program, 0, NULL, BUILD_OPTIONS, NULL, NULL) == CL_SUCCESS) {
            return program;
        }
        clReleaseProgram(program);
    }
    cl_int status = CL_SUCCESS;
    program = clCreateProgramWithSource(gpu->context, count, texts, NULL, &status);
    if (!gpu_plan_check(plan, status, "creating a program")) {
        return NULL;
    }
    if (clBuildProgram(program, 0, NULL, BUILD_OPTIONS, NULL, NULL) != CL_SUCCESS) {
        fail_with_log(plan, program, path);
        clReleaseProgram(program);
        return NULL;
    }
    gpu_cache_store(gpu, key, program);
    return program;
}

static cl_program find_or_build(struct gpu_plan *plan, const char *path, const char **texts,
                                cl_uint count)
{
    struct gpu *gpu = plan->gpu;
    uint64_t key = HASH_START;
    for (cl_uint i = 0; i < count; i++) {
        key = hash_bytes(key, texts[i], strlen(texts[i]));
    }
    for (const struct built_program *built = gpu->programs; built; built = built->next) {
        if (built->key == key) {
            return built->handle;
        }
    }
    struct built_program *built = arena_alloc(&gpu->arena, sizeof *built);
    if (!built) {
        gpu_fail(plan, EX_OSERR, "out of memory");
        return NULL;
    }
    *built = (struct built_program){gpu->programs, key, build(plan, path, texts, count, key)};
    if (built->handle) {
        gpu->programs = built;
    }
    return built->handle;
}

struct gpu_program *gpu_program(struct gpu_plan *plan, const char *path,
                                const struct gpu_style *style, const struct gpu_defines *defines)
{
    struct gpu_program *program = gpu_host(plan, sizeof *program);
    if (!program) {
        return NULL;
    }
    struct gpu_defines common = {0};
    gpu_define(&common, "TILE", style->tile);
    gpu_define(&common, "GROUP_X", style->group[0]);
    gpu_define(&common, "GROUP_Y", style->group[1]);
    gpu_define(&common, "STRIP_WIDTH", style->strip_width);
    gpu_define(&common, "PLANE_IMAGE", gpu_uses_images(plan));
    const char *texts[] = {common.text, defines && defines->length ? defines->text : "\n",
                           asset_find(path)};
    assert(texts[2]);
    program->style = *style;
    program->handle = find_or_build(plan, path, texts, COUNT_OF(texts));
    return program->handle ? program : NULL;
}

void gpu_release_programs(struct gpu *gpu)
{
    for (; gpu->programs; gpu->programs = gpu->programs->next) {
        clReleaseProgram(gpu->programs->handle);
    }
}
