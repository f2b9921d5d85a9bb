// Builds the embedded kernels, each program once for a device.
#include "base/asset.h"
#include "base/hash.h"
#include "base/text.h"
#include "gpu/internal.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BOUNDED_GROUPS = 128 };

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

static cl_program compile(struct gpu_plan *plan, const struct gpu_program *program, uint64_t key)
{
    struct gpu *gpu = plan->gpu;
    if (gpu->source == GPU_STORED_ONLY) {
        gpu->lacks_programs = true;
        gpu_fail(plan, EX_UNAVAILABLE,
                 "%s was compiled, and yet cannot be loaded from %s; if the OpenCL driver has been "
                 "upgraded, restart camstat",
                 program->path, gpu_cache_folder());
        return NULL;
    }
    const char *texts[] = {program->defines, asset_find(program->path)};
    cl_int status = CL_SUCCESS;
    cl_program handle =
        clCreateProgramWithSource(gpu->context, COUNT_OF(texts), texts, NULL, &status);
    if (!gpu_plan_check(plan, status, "creating a program")) {
        return NULL;
    }
    // The unused macro makes PoCL give each stored program a folder of its own.
    char options[64];
    snprintf(options, sizeof options, GPU_BUILD_OPTIONS " -DCACHE_KEY=0x%" PRIx64,
             gpu_cache_workshop() ? key : 0);
    if (clBuildProgram(handle, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
        fail_with_log(plan, handle, program->path);
        clReleaseProgram(handle);
        return NULL;
    }
    return handle;
}

static cl_program find_or_build(struct gpu_plan *plan, const struct gpu_program *program)
{
    struct gpu *gpu = plan->gpu;
    const char *text = asset_find(program->path);
    assert(text);
    uint64_t key = hash_bytes(gpu->identity, &program->launches, sizeof program->launches);
    key = hash_bytes(key, program->defines, strlen(program->defines));
    key = hash_bytes(key, text, strlen(text));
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
    cl_program stored = gpu_cache_load(gpu, key);
    *built =
        (struct built_program){gpu->programs, key, stored ? stored : compile(plan, program, key)};
    if (built->handle) {
        gpu->programs = built;
    }
    return built->handle;
}

bool gpu_build_program(struct gpu_plan *plan, struct gpu_program *program)
{
    if (!program->handle) {
        program->handle = find_or_build(plan, program);
    }
    return program->handle;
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
    int most_rows = MOST_BOUNDED_GROUPS;
    for (int side = 1; side < columns && most_rows > 1; side *= 2) {
        most_rows /= 2;
    }
    return bounds_rows(plan) ? MIN(rows, most_rows) : rows;
}

struct gpu_program *gpu_program(struct gpu_plan *plan, const char *path,
                                const struct gpu_style *style, const struct gpu_defines *defines)
{
    struct gpu_defines all = defines ? *defines : (struct gpu_defines){0};
    gpu_define(&all, "TILE", style->tile);
    gpu_define(&all, "GROUP_X", style->group[0]);
    gpu_define(&all, "GROUP_Y", style->group[1]);
    gpu_define(&all, "STRIP_WIDTH", style->strip_width);
    gpu_define(&all, "BOUNDED_ROWS", bounds_rows(plan));
    gpu_define(&all, "PLANE_IMAGE", gpu_uses_images(plan));
    char *text = gpu_host(plan, all.length + 1);
    struct gpu_program *program = gpu_host(plan, sizeof *program);
    if (program) {
        *program = (struct gpu_program){
            .path = path, .defines = memcpy(text, all.text, all.length), .style = *style};
    }
    return program;
}

bool gpu_store_programs(const struct gpu *gpu, struct error *error)
{
    for (const struct built_program *built = gpu->programs; built; built = built->next) {
        if (!gpu_cache_store(built->key, built->handle, error)) {
            return false;
        }
    }
    return true;
}

void gpu_release_programs(struct gpu *gpu)
{
    for (; gpu->programs; gpu->programs = gpu->programs->next) {
        clReleaseProgram(gpu->programs->handle);
    }
}
