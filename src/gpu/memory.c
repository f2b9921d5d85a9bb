// A plan's device memory.
#include "gpu/internal.h"

#include <string.h>

struct results_part {
    struct results_part *next;
    struct gpu_results results;
};

static bool fits_device(struct gpu_plan *plan, const char *label, size_t bytes)
{
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    if (bytes > traits->max_buffer_bytes) {
        gpu_fail(plan, EX_UNAVAILABLE,
                 "the %s needs %zu MiB and %s allows %zu MiB in one piece: use smaller frames",
                 label, bytes / MIB, traits->name, (size_t)(traits->max_buffer_bytes / MIB));
    }
    return !plan->failed;
}

struct gpu_memory *gpu_buffer(struct gpu_plan *plan, const char *label, size_t bytes)
{
    if (!fits_device(plan, label, bytes)) {
        return NULL;
    }
    struct gpu_memory *memory = gpu_host(plan, sizeof *memory);
    if (!memory) {
        return NULL;
    }
    *memory = (struct gpu_memory){.label = label, .bytes = MAX(bytes, 1)};
    struct gpu_memory **end = &plan->memories;
    while (*end) {
        end = &(*end)->next;
    }
    *end = memory;
    return memory;
}

struct gpu_memory *gpu_scratch(struct gpu_plan *plan, const char *label, size_t bytes)
{
    for (struct gpu_memory *memory = plan->memories; memory; memory = memory->next) {
        if (memory->scratch && strcmp(memory->label, label) == 0) {
            memory->bytes = MAX(memory->bytes, bytes);
            if (!fits_device(plan, label, bytes)) {
                return NULL;
            }
            return memory;
        }
    }
    struct gpu_memory *memory = gpu_buffer(plan, label, bytes);
    if (memory) {
        memory->scratch = true;
    }
    return memory;
}

struct gpu_memory *gpu_constant(struct gpu_plan *plan, const char *label, const void *data,
                                size_t bytes)
{
    struct gpu_memory *memory = gpu_buffer(plan, label, bytes);
    if (memory && bytes > 0) {
        cl_int status = CL_SUCCESS;
        memory->handle =
            clCreateBuffer(plan->gpu->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes,
                           (void *)data, &status);
        gpu_plan_check(plan, status, "creating a table");
    }
    return memory;
}

bool gpu_uses_images(const struct gpu_plan *plan)
{
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    const int storage = plan->gpu->settings.storage;
    if (storage != STORAGE_AUTO) {
        return storage == STORAGE_IMAGE;
    }
    // A discrete GPU reads buffers as fast, and takes longer to launch a kernel on an image.
    return traits->images && !traits->cpu && traits->shares_memory;
}

struct gpu_memory *gpu_pixels(struct gpu_plan *plan, const char *label, int stride, int height)
{
    struct gpu_memory *memory = gpu_buffer(plan, label, (size_t)stride * height);
    if (!memory || !gpu_uses_images(plan)) {
        return memory;
    }
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    memory->image_width = stride / PIXELS_PER_TEXEL;
    if (memory->image_width > traits->max_image_sides[0] ||
        (size_t)height > traits->max_image_sides[1]) {
        gpu_fail(plan, EX_CONFIG,
                 "the images of %s hold at most %zu x %zu pixels: set opencl.storage = \"buffer\"",
                 traits->name, PIXELS_PER_TEXEL * traits->max_image_sides[0],
                 traits->max_image_sides[1]);
    }
    return memory;
}

bool gpu_copy_across(const struct gpu_plan *plan, const struct gpu_memory *buffer,
                     const struct gpu_plan *other_plan, const struct gpu_memory *other)
{
    cl_command_queue other_queue = other_plan->gpu->queue;
    cl_int status = CL_SUCCESS;
    void *mapped = clEnqueueMapBuffer(other_queue, other->handle, CL_TRUE, CL_MAP_READ, 0,
                                      buffer->bytes, 0, NULL, NULL, &status);
    if (status == CL_SUCCESS) {
        status = clEnqueueWriteBuffer(plan->gpu->queue, buffer->handle, CL_TRUE, 0, buffer->bytes,
                                      mapped, 0, NULL, NULL);
        clEnqueueUnmapMemObject(other_queue, other->handle, mapped, 0, NULL, NULL);
        clFinish(other_queue);
    }
    return status == CL_SUCCESS;
}

struct gpu_results *gpu_results(struct gpu_plan *plan, size_t words)
{
    struct results_part *part = gpu_host(plan, sizeof *part);
    if (!part) {
        return NULL;
    }
    part->results.offset = (int)plan->result_count;
    part->next = plan->result_parts;
    plan->result_parts = part;
    plan->result_count += words;
    return &part->results;
}

static size_t block_bytes(const struct gpu_plan *plan)
{
    return plan->result_count * sizeof(uint32_t);
}

cl_int gpu_enqueue_clear(cl_command_queue queue, const struct gpu_memory *memory)
{
    const cl_uint zero = 0;
    const size_t unit = memory->bytes % sizeof zero == 0 ? sizeof zero : 1;
    return clEnqueueFillBuffer(queue, memory->handle, &zero, unit, 0, memory->bytes, 0, NULL, NULL);
}

// The host has two blocks, since the last frame's may be in use while this one's is read.
static uint32_t *host_block(const struct gpu_plan *plan)
{
    return plan->result_words + plan->result_block % 2 * plan->result_count;
}

cl_int gpu_results_read(const struct gpu_plan *plan)
{
    cl_command_queue queue = plan->gpu->queue;
    const cl_int status = clEnqueueReadBuffer(queue, plan->results->handle, CL_FALSE,
                                              plan->result_block * block_bytes(plan),
                                              block_bytes(plan), host_block(plan), 0, NULL, NULL);
    if (status != CL_SUCCESS) {
        return status;
    }
    if (plan->result_block == RESULT_BLOCKS - 1) {
        return gpu_enqueue_clear(queue, plan->results);
    }
    return CL_SUCCESS;
}

void gpu_results_turn(struct gpu_plan *plan)
{
    for (struct results_part *part = plan->result_parts; part; part = part->next) {
        part->results.words = host_block(plan) + part->results.offset;
    }
    plan->result_block = (plan->result_block + 1) % RESULT_BLOCKS;
}

void *gpu_read_target(struct gpu_plan *plan, size_t bytes)
{
    const struct gpu *gpu = plan->gpu;
    if (gpu->chosen.traits.shares_memory) {
        return gpu_host(plan, bytes);
    }
    // Even a few words take NVIDIA's driver ten times as long to read into pageable memory.
    struct gpu_memory *memory = gpu_buffer(plan, "read-back, pinned", bytes);
    if (!memory) {
        return NULL;
    }
    cl_int status = CL_SUCCESS;
    memory->handle =
        clCreateBuffer(gpu->context, CL_MEM_ALLOC_HOST_PTR, memory->bytes, NULL, &status);
    if (status == CL_SUCCESS) {
        memory->mapped =
            clEnqueueMapBuffer(gpu->queue, memory->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               memory->bytes, 0, NULL, NULL, &status);
    }
    gpu_plan_check(plan, status, "pinning memory");
    if (memory->mapped) {
        memset(memory->mapped, 0, bytes);
    }
    return memory->mapped;
}

static cl_int create(const struct gpu *gpu, struct gpu_memory *memory)
{
    cl_int status = CL_SUCCESS;
    if (memory->image_width) {
        const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
        const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                     .image_width = memory->image_width,
                                     .image_height =
                                         memory->bytes / (PIXELS_PER_TEXEL * memory->image_width)};
        memory->handle =
            clCreateImage(gpu->context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
        return status;
    }
    memory->handle = clCreateBuffer(gpu->context, CL_MEM_READ_WRITE, memory->bytes, NULL, &status);
    if (status != CL_SUCCESS) {
        return status;
    }
    // Drivers allocate lazily; filling makes a shortage show now, and not at the first frame.
    const cl_uchar zero = 0;
    return clEnqueueFillBuffer(gpu->queue, memory->handle, &zero, sizeof zero, 0, memory->bytes, 0,
                               NULL, NULL);
}

void gpu_create_memory(struct gpu_plan *plan)
{
    plan->results->bytes = RESULT_BLOCKS * block_bytes(plan);
    for (struct gpu_memory *memory = plan->memories; memory; memory = memory->next) {
        if (!memory->handle && !gpu_plan_check(plan, create(plan->gpu, memory), "taking memory")) {
            return;
        }
    }
    gpu_plan_check(plan, clFinish(plan->gpu->queue), "taking memory");
    plan->result_words = gpu_read_target(plan, 2 * block_bytes(plan));
}

void gpu_release_memory(struct gpu_plan *plan)
{
    for (const struct gpu_memory *memory = plan->memories; memory; memory = memory->next) {
        if (memory->mapped) {
            clEnqueueUnmapMemObject(plan->gpu->queue, memory->handle, memory->mapped, 0, NULL,
                                    NULL);
            clFinish(plan->gpu->queue);
        }
        if (memory->handle) {
            clReleaseMemObject(memory->handle);
        }
    }
}
