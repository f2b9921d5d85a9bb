// Plans everything for frames of one layout, then measures them with no allocation.
//
// A frame takes three calls: upload, start, finish. To overlap, work on the last report after this
// frame's start; then let it continue, and read and upload the next frame before its finish.
#pragma once

#include "gpu/run.h"
#include "model/frame.h"
#include "model/framing.h"
#include "model/report.h"
#include "pipeline/settings.h"

// The settings and the schema must outlive the pipeline.
struct pipeline_request {
    const struct pipeline_settings *settings;
    const struct schema *schema;
    struct layout layout;
    struct framing_settings framing;
    // The driver's buffers, if frames come in them. They must stay mapped until the pipeline is
    // freed or pipeline_use_buffers() replaces them.
    const struct capture_buffer *buffers;
    int buffer_count;
    bool inspectable; // plan the memory for points, the plane and the edge map
    // Called now and then while kernels compile, as a sign of life. May be NULL.
    void (*progress)(void);
};

struct pipeline;

// Builds the kernels, from where gpu_start_planning() has said, and refuses what the device cannot
// run, but launches nothing. A camera plans through device_choice.h, which tests the device too.
struct pipeline *pipeline_plan(struct gpu *gpu, const struct pipeline_request *request,
                               struct error *error);
// Takes NULL. Waits for a frame that is under way.
void pipeline_free(struct pipeline *pipeline);

// For a camera that came back with the same layout; a count of 0 lets go of the old buffers.
void pipeline_use_buffers(struct pipeline *pipeline, const struct capture_buffer *buffers,
                          int count);
// Starts a new input: frame numbers, `every` and the filters' memory of earlier frames.
void pipeline_rewind(struct pipeline *pipeline);
// Before the first frame: takes over what the metrics of another have learned of the same input.
void pipeline_inherit(struct pipeline *pipeline, const struct pipeline *previous);

// Where a source should put the next frame, if it has to put it somewhere: layout.bytes of memory
// that the device reaches with no further copy on the host. Changes with each upload.
uint8_t *pipeline_staging(struct pipeline *pipeline);
// The frame's memory must stay as it is until the frame has finished.
bool pipeline_upload(struct pipeline *pipeline, const struct frame *frame, struct error *error);
// `inspect` asks for this frame's points and pictures, on a pipeline planned as inspectable.
bool pipeline_start(struct pipeline *pipeline, bool inspect, struct error *error);
// The same, a step at a time, to time the stages.
bool pipeline_start_watched(struct pipeline *pipeline, bool inspect,
                            const struct gpu_watcher *watcher, struct error *error);
// Whether the next frame is best uploaded before this one continues.
bool pipeline_awaits_upload(const struct pipeline *pipeline);
// Until this call or the frame's finish, the report of the frame before stays valid. It must come
// before the next upload, unless that is awaited.
bool pipeline_continue(struct pipeline *pipeline, struct error *error);
// Waits for the frame. The caller may fill the report's states and change its time.
struct report *pipeline_finish(struct pipeline *pipeline, struct error *error);
// Right after that, if the settings keep frames: the frame that was uploaded for it. It lasts until
// its source releases it, or puts the frame after the next into a staging buffer.
struct source_frame pipeline_finished_frame(const struct pipeline *pipeline,
                                            const struct frame *frame);

// The memory plan, capture buffers (the staging buffers among them) aside.
size_t pipeline_bytes(const struct pipeline *pipeline);
// For people: each piece of memory, the total, and each launch's shape.
void pipeline_print(const struct pipeline *pipeline, FILE *out);
