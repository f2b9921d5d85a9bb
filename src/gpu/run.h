// A plan's life, as the pipeline drives it: describe, seal, then upload, start and finish frames.
#pragma once

#include "gpu/plan.h"
#include "model/frame.h"

enum gpu_programs {
    GPU_COMPILE_IF_MISSING,
    GPU_STORED_ONLY,
    // The same, just after a compile. A binary that the driver refuses now, it will always refuse.
    GPU_FRESHLY_STORED,
};

// Says where the next plans get their programs, and forgets what earlier ones found out, so that
// every process comes to the same programs.
void gpu_start_planning(struct gpu *gpu, enum gpu_programs source);
// Has `on_progress` told how far a plan is through its building and its first watched frame.
void gpu_follow_compiling(struct gpu *gpu, void (*on_progress)(int percent));
// Whether a plan has failed, since planning started, for want of a stored program.
bool gpu_lacks_programs(const struct gpu *gpu);

// For frames of `frame_bytes`. NULL if memory is short.
struct gpu_plan *gpu_plan_create(struct gpu *gpu, size_t frame_bytes);
// Takes NULL.
void gpu_plan_free(struct gpu_plan *plan);

// Later steps belong to this stage, and run on each `every`th frame. `name` outlives the plan.
void gpu_stage(struct gpu_plan *plan, const char *name, int every);
// The same, for steps that run only on inspected frames.
void gpu_inspection_stage(struct gpu_plan *plan, const char *name);
// Stands for the uploaded frame in a kernel's arguments.
struct gpu_memory *gpu_frame(struct gpu_plan *plan);
// Makes gpu_frame() a buffer that earlier steps fill from the uploaded frame.
void gpu_replace_frame(struct gpu_plan *plan, struct gpu_memory *buffer);
// For a frame that is an 8-bit plane and nothing more: whether gpu_frame() will be in the planes'
// storage, so that it needs no copy.
bool gpu_frame_as_plane(struct gpu_plan *plan, int stride);
// Creates the kernels and the memory. Fails with the first thing that went wrong while planning.
bool gpu_plan_seal(struct gpu_plan *plan, struct error *error);
// Whether it failed only because a kernel cannot run the default work-group, which is now smaller.
bool gpu_plan_worth_retrying(const struct gpu_plan *plan);

size_t gpu_plan_bytes(const struct gpu_plan *plan);
void gpu_plan_print(const struct gpu_plan *plan, FILE *out);

// Lets the device read the driver's buffers in place, where it can.
void gpu_use_buffers(struct gpu_plan *plan, const struct capture_buffer *buffers, int count);
uint8_t *gpu_staging(struct gpu_plan *plan);
// From now on a staging buffer keeps its frame when the device gives it back.
void gpu_keep_frames(struct gpu_plan *plan);
// Between a frame's finish and the next one's start: where the host can read that frame.
const uint8_t *gpu_finished_frame(const struct gpu_plan *plan, const struct frame *frame);
bool gpu_upload(struct gpu_plan *plan, const struct frame *frame, struct error *error);

// Called after each step. Watching makes the host wait for every step.
struct gpu_watcher {
    void (*step_done)(void *context, const char *stage, double seconds);
    void *context;
};

// Starts a frame. Without a `watcher`, it stops before the first step that uses host memory, so the
// last frame's results stay valid.
bool gpu_start(struct gpu_plan *plan, uint64_t frame, bool inspecting,
               const struct gpu_watcher *watcher, struct error *error);
// On a discrete GPU, enqueueing a frame takes about as long as uploading one. To overlap the two,
// gpu_start() enqueues only the first steps, and the next frame's gpu_upload() enqueues more.
// Returns whether the frame is waiting for that upload.
bool gpu_awaits_upload(const struct gpu_plan *plan);
// Enqueues the rest. Unless the frame awaits the next upload, this must come before that.
bool gpu_continue(struct gpu_plan *plan, struct error *error);
// Continues, if need be, and waits.
bool gpu_finish(struct gpu_plan *plan, struct error *error);
