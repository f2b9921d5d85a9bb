// A plan from its creation to its end, and the frames in between.
#include "base/clock.h"
#include "base/process.h"
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEADING_STEPS = 3,        // enqueued before the next frame's upload, on a discrete GPU
    DRIVER_MARGIN = 16 * MIB, // bytes of host memory left for the driver itself
};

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

// The size of the device memory with this label, or of all of it if `label` is NULL.
static uint64_t device_bytes(const struct gpu_plan *plan, const char *label)
{
    uint64_t bytes = 0;
    for (const struct gpu_memory *memory = plan->memories; memory; memory = memory->next) {
        if (!label || strcmp(memory->label, label) == 0) {
            bytes += memory->bytes;
        }
    }
    return bytes;
}

// A driver that runs out of the host's memory aborts, or is killed.
static void require_host_memory(struct gpu_plan *plan)
{
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    uint64_t to_take =
        (uint64_t)COUNT_OF(plan->uploader.slots) * plan->uploader.bytes + DRIVER_MARGIN;
    if (traits->shares_memory || traits->cpu) {
        to_take += device_bytes(plan, NULL);
    }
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
    if (plan->gpu->upload_queue) {
        gpu_alternate_queues(plan);
    }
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
    if (status == CL_SUCCESS) {
        status = gpu_enqueue_step(plan, plan->gpu->queue, step);
    }
    if (status == CL_SUCCESS) {
        status = clFinish(plan->gpu->queue);
    }
    watcher->step_done(watcher->context, step->stage, clock_monotonic() - start);
    gpu_note_progress(plan, GPU_LAUNCHING, step);
    return status;
}

static cl_int enqueue_step(struct gpu_plan *plan, const struct gpu_step *step)
{
    struct frame_run *run = &plan->run;
    const bool second = run->forks && step->queue >= GPU_SECOND_QUEUE;
    cl_command_queue queue = plan->gpu->queue;
    cl_int status = CL_SUCCESS;
    if (second) {
        if (run->preparing) {
            status = clFinish(plan->gpu->queue);
        }
        run->preparing = false;
        queue = plan->gpu->second_queue;
    } else if (step->queue == GPU_IN_ORDER) {
        run->preparing = true;
    }
    run->unflushed[second] = true;
    if (status != CL_SUCCESS) {
        return status;
    }
    return gpu_enqueue_step(plan, queue, step);
}

static bool flush_queues(struct gpu_plan *plan, struct error *error)
{
    const cl_command_queue queues[] = {plan->gpu->queue, plan->gpu->second_queue};
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(queues) && !status; i++) {
        if (plan->run.unflushed[i]) {
            status = clFlush(queues[i]);
        }
        plan->run.unflushed[i] = false;
    }
    return gpu_check(status, "starting a frame", error);
}

// No flush may follow: with nothing queued since one, Mesa 22.3 does not wait.
static bool read_results(struct gpu_plan *plan, struct error *error)
{
    if (plan->run.read) {
        return true;
    }
    plan->run.read = true;
    cl_int status = CL_SUCCESS;
    if (plan->run.forks) {
        status = clFinish(plan->gpu->second_queue);
    }
    if (status == CL_SUCCESS) {
        status = gpu_uploader_after_kernels(plan);
    }
    if (status == CL_SUCCESS) {
        status = gpu_results_read(plan);
    }
    return gpu_check(status, "measuring a frame", error);
}

// Enqueues at most `limit` more steps of the frame under way. Without `transfers`, it stops at the
// first that reads or writes the host's memory.
static bool enqueue_steps(struct gpu_plan *plan, int limit, bool transfers,
                          const struct gpu_watcher *watcher, struct error *error)
{
    struct frame_run *run = &plan->run;
    for (; run->next_step && limit > 0; run->next_step = run->next_step->next) {
        const struct gpu_step *step = run->next_step;
        if (run->frame % step->every != 0 ||
            (step->when == GPU_IF_INSPECTING && !run->inspecting)) {
            continue;
        }
        if (step->host && !transfers) {
            return true;
        }
        cl_int status;
        if (watcher) {
            status = watch_step(plan, step, watcher);
        } else {
            status = enqueue_step(plan, step);
        }
        if (!gpu_check(status, "running a stage", error)) {
            return error_prefix(error, "%s", step->stage);
        }
        limit--;
    }
    return true;
}

bool gpu_upload(struct gpu_plan *plan, const struct frame *frame, struct error *error)
{
    if (!gpu_check(gpu_uploader_take(plan, frame), "uploading a frame", error)) {
        return false;
    }
    if (!gpu_awaits_upload(plan)) {
        return true;
    }
    if (!enqueue_steps(plan, INT_MAX, false, NULL, error)) {
        return false;
    }
    if (plan->run.next_step) {
        return flush_queues(plan, error); // the results are read once the rest are enqueued
    }
    plan->run.unflushed[1] = false; // reading waits for the second queue, which also flushes it
    return flush_queues(plan, error) && read_results(plan, error);
}

bool gpu_start(struct gpu_plan *plan, uint64_t frame, bool inspecting,
               const struct gpu_watcher *watcher, struct error *error)
{
    const struct gpu *gpu = plan->gpu;
    const bool holds_back = gpu->upload_queue && !plan->uploader.latest.imported && !watcher;
    // An upload on its own queue is waited for in any case. To wait for another costs a discrete
    // GPU more than the second queue saves.
    const bool waited_for = plan->uploader.upload_queued;
    const bool forks = gpu->upload_queue ? waited_for : gpu->second_queue != NULL;
    plan->run = (struct frame_run){
        .next_step = plan->steps,
        .frame = frame,
        .inspecting = inspecting,
        .under_way = true,
        .holds_back = holds_back,
        .forks = forks,
        .preparing = !waited_for,
    };
    if (!gpu_check(gpu_uploader_before_kernels(plan), "uploading a frame", error)) {
        return false;
    }
    const int limit = holds_back ? LEADING_STEPS : INT_MAX;
    if (!enqueue_steps(plan, limit, watcher != NULL, watcher, error)) {
        return false;
    }
    return flush_queues(plan, error);
}

bool gpu_awaits_upload(const struct gpu_plan *plan)
{
    return plan->run.holds_back && !plan->run.enqueued;
}

bool gpu_continue(struct gpu_plan *plan, struct error *error)
{
    if (plan->run.enqueued) {
        return true;
    }
    plan->run.enqueued = true;
    return enqueue_steps(plan, INT_MAX, true, NULL, error) && flush_queues(plan, error);
}

bool gpu_finish(struct gpu_plan *plan, struct error *error)
{
    plan->run.under_way = false;
    const bool done = gpu_continue(plan, error) && read_results(plan, error) &&
                      gpu_check(clFinish(plan->gpu->queue), "measuring a frame", error);
    gpu_results_turn(plan);
    return done;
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
