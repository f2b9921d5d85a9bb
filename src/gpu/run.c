// A plan from its creation to its end, and the frames in between.
#include "base/clock.h"
#include "base/process.h"
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

enum { DRIVER_MARGIN = 16 * MIB };

struct gpu_plan *gpu_plan_create(struct gpu *gpu, size_t frame_bytes)
{
    struct gpu_plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        return NULL;
    }
    plan->gpu = gpu;
    plan->uploader.bytes = frame_bytes;
    gpu_stage(plan, "", 1);
    // A spare word keeps the block valid when no metric is on.
    plan->result_count = 1;
    plan->results = gpu_buffer(plan, "results", 0);
    return plan;
}

// Of all the memory with this label, or of all there is.
static uint64_t device_bytes(const struct gpu_plan *plan, const char *label)
{
    uint64_t bytes = 0;
    for (const struct gpu_memory *memory = plan->memories; memory; memory = memory->next) {
        bytes += !label || strcmp(memory->label, label) == 0 ? memory->bytes : 0;
    }
    return bytes;
}

// A driver that runs out of the host's memory aborts, or is killed.
static void require_host_memory(struct gpu_plan *plan)
{
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    const uint64_t to_take = (traits->shares_memory || traits->cpu ? device_bytes(plan, NULL) : 0) +
                             (uint64_t)COUNT_OF(plan->uploader.slots) * plan->uploader.bytes +
                             DRIVER_MARGIN;
    const uint64_t spare = process_spare_memory();
    if (to_take > spare) {
        gpu_fail(plan, EX_OSERR,
                 "the plan needs %zu MiB of memory, and %zu MiB can be had: use smaller frames or "
                 "fewer stages",
                 (size_t)((plan->arena.bytes + to_take) / MIB),
                 (size_t)((plan->arena.bytes + spare) / MIB));
    }
}

bool gpu_plan_seal(struct gpu_plan *plan, struct error *error)
{
    require_host_memory(plan);
    gpu_create_kernels(plan);
    if (!plan->failed) {
        gpu_uploader_create(plan);
    }
    if (!plan->failed) {
        gpu_create_memory(plan);
    }
    gpu_bind_steps(plan);
    if (plan->failed) {
        *error = plan->error;
    }
    return !plan->failed;
}

bool gpu_plan_worth_retrying(const struct gpu_plan *plan)
{
    return plan->worth_retrying;
}

void gpu_plan_free(struct gpu_plan *plan)
{
    if (!plan) {
        return;
    }
    gpu_uploader_release(plan);
    for (const struct gpu_step *step = plan->steps; step; step = step->next) {
        if (step->kernel) {
            clReleaseKernel(step->kernel);
        }
    }
    gpu_release_memory(plan);
    arena_free(&plan->arena);
    free(plan);
}

static cl_int watch_step(struct gpu_plan *plan, const struct gpu_step *step,
                         const struct gpu_watcher *watcher)
{
    cl_int status = clFinish(plan->gpu->queue);
    const double start = clock_monotonic();
    status = status ? status : gpu_enqueue_step(plan, step);
    status = status ? status : clFinish(plan->gpu->queue);
    watcher->step_done(watcher->context, step->stage, clock_monotonic() - start);
    return status;
}

// Enqueues more steps of the frame under way. Without `transfers`, it stops at the first that reads
// or writes the host's memory.
static bool enqueue_steps(struct gpu_plan *plan, bool transfers, const struct gpu_watcher *watcher,
                          struct error *error)
{
    struct frame_run *run = &plan->run;
    for (; run->next_step; run->next_step = run->next_step->next) {
        const struct gpu_step *step = run->next_step;
        if (run->frame % step->every != 0 ||
            (step->when == GPU_IF_INSPECTING && !run->inspecting)) {
            continue;
        }
        if (step->host && !transfers) {
            return true;
        }
        const cl_int status =
            watcher ? watch_step(plan, step, watcher) : gpu_enqueue_step(plan, step);
        if (!gpu_check(status, "running a stage", error)) {
            return error_prefix(error, "%s", step->stage);
        }
    }
    return true;
}

bool gpu_start(struct gpu_plan *plan, uint64_t frame, bool inspecting,
               const struct gpu_watcher *watcher, struct error *error)
{
    plan->run = (struct frame_run){plan->steps, frame, inspecting, .under_way = true};
    return gpu_check(gpu_uploader_before_kernels(plan), "uploading a frame", error) &&
           gpu_check(gpu_results_turn(plan), "starting a frame", error) &&
           enqueue_steps(plan, watcher != NULL, watcher, error) &&
           gpu_check(clFlush(plan->gpu->queue), "starting a frame", error);
}

bool gpu_continue(struct gpu_plan *plan, struct error *error)
{
    if (plan->run.enqueued) {
        return true;
    }
    plan->run.enqueued = true;
    return enqueue_steps(plan, true, NULL, error) &&
           gpu_check(gpu_uploader_after_kernels(plan), "starting a frame", error) &&
           gpu_check(clFlush(plan->gpu->queue), "starting a frame", error);
}

bool gpu_finish(struct gpu_plan *plan, struct error *error)
{
    plan->run.under_way = false;
    // The read comes only now: with nothing queued since a flush, Mesa 22.3 does not wait.
    return gpu_continue(plan, error) &&
           gpu_check(gpu_results_read(plan), "measuring a frame", error) &&
           gpu_check(clFinish(plan->gpu->queue), "measuring a frame", error);
}

size_t gpu_plan_bytes(const struct gpu_plan *plan)
{
    return device_bytes(plan, NULL) + plan->arena.bytes;
}

void gpu_plan_print(const struct gpu_plan *plan, FILE *out)
{
    fprintf(out, "device: %s, with planes in %s\n", gpu_plan_traits(plan)->name,
            gpu_uses_images(plan) ? "images" : "buffers");
    fprintf(out, "memory plan: %zu bytes\n", gpu_plan_bytes(plan));
    for (const struct gpu_memory *memory = plan->memories; memory; memory = memory->next) {
        const struct gpu_memory *first = plan->memories;
        while (strcmp(first->label, memory->label) != 0) {
            first = first->next;
        }
        if (first == memory) {
            fprintf(out, "  %-26s %10zu\n", memory->label,
                    (size_t)device_bytes(plan, memory->label));
        }
    }
    fprintf(out, "  %-26s %10zu\n", "on the host", plan->arena.bytes);
    fprintf(out, "capture buffers, besides a camera's own: %zu of %zu bytes\n",
            COUNT_OF(plan->uploader.slots), plan->uploader.bytes);
    fputs("launches:\n", out);
    for (const struct gpu_step *step = plan->steps; step; step = step->next) {
        if (step->kind == STEP_LAUNCH) {
            fprintf(out, "  %-10s %-24s global [%zu, %zu]  work_group [%zu, %zu]\n", step->stage,
                    step->kernel_name, step->global[0], step->global[1], step->local[0],
                    step->local[1]);
        }
    }
}
