// The one frame loop, for `run`, `analyze` and `bench`: from a source, through the pipeline and the
// analyzers, to a report. One thread at a time may use a camera.
#pragma once

#include "analyzer/analyzers.h"
#include "camera/input.h"
#include "camera/lead_in.h"
#include "camera/settings.h"
#include "pipeline/device_choice.h"

// All that it points to must outlive the camera.
struct camera_request {
    const struct camera_settings *settings;
    const struct schema *schema;
    struct store *store;    // or NULL, to keep nothing
    bool inspectable;       // some frames may be inspected
    bool warm;              // launch each kernel at planning, so that no frame waits for that
    bool keeps_pace;        // the device must keep up with the source's rate
    bool retries_devices;   // try a device even if it has failed recently
    void (*progress)(void); // as in a pipeline_request

    void *context;
    // Called before each frame starts. If it is NULL, every frame of an inspectable camera is
    // inspected.
    bool (*wants_inspection)(void *context);
    // Given each event, before the report of the frame that raised it, and when the analyzers are
    // interrupted. May be NULL.
    void (*on_event)(void *context, const struct event *event);
    // Given each report, numbered within its input and with its frame's time.
    bool (*on_report)(void *context, struct report *report, struct error *error);
};

// A frame that outlasts its source.
struct frame_copy {
    bool taken;
    struct layout layout;
    uint8_t *data; // to free(); NULL if memory was short
};

struct camera {
    struct camera_request request;
    struct device_choice device;
    struct pipeline *pipeline; // NULL until it is planned
    struct layout layout;      // what it is planned for
    struct tally *tally;       // what the analyzers have counted
    struct analyzers *analyzers;
    struct input input;
    struct lead_in lead_in; // of a recording
    bool reads_ahead;       // the lead-in has yet to be read
    bool paused;
    const struct gpu_watcher *watcher; // to time the stages of frames that do not overlap, or NULL
    struct frame_copy
        *copy; // where to copy the next frame, or NULL; it is cleared once that is done

    uint64_t frames; // read from this input, corrupt ones included
    // For a recording in several files: whether this input continues an earlier one, the time at
    // which it starts, and the time at which the last frame ended, in seconds.
    bool continues;
    double input_start, recording_end;
    struct later_parts later_parts; // set by the caller, for the lead-in
    bool under_way;
    struct frame frame; // the one under way, its number, and when it was read
    uint64_t number;
    double read_at;
    struct frame reported_frame; // the frame that `report` is about, if the settings keep frames
    struct report *report;       // the previous frame's, until it is analyzed
    // The last report that was analyzed, or NULL if the camera has no picture now.
    const struct report *analyzed;
    double latency; // of the last live frame, in seconds
    // For the last real-time frame, in seconds: its time as the analyzers see it, its time as the
    // source gave it, and the gap since the frame before.
    double time, source_time, gap;
};

// Opens the device and the analyzers. Call camera_close() whatever the result.
bool camera_open(struct camera *camera, const struct camera_request *request, struct error *error);
// Safe on a zeroed camera.
void camera_close(struct camera *camera);
// Starts on another input, and forgets all that it has seen and counted.
bool camera_restart(struct camera *camera, const struct source_request *request,
                    struct error *error);
// Goes on with the next part of a recording, as if its frames followed in the same input.
bool camera_continue(struct camera *camera, const struct source_request *request,
                     struct error *error);
// Closes the source. If it is reopenable, a later step opens it again.
void camera_release_source(struct camera *camera);
// Plans for a source, unless the plan that it has will do. This may compile for minutes.
bool camera_plan(struct camera *camera, const struct source_info *info, struct error *error);
// `input` is the camera's own, or is about to be. The result is zeroed until it has a layout.
struct camera_info camera_info(const struct camera *camera, const struct input *input);

// Reads once, until a monotonic deadline, and keeps the pipeline moving. `*status` is the source's,
// with the error filled as by source_read(); SOURCE_LAYOUT calls for camera_take_layout(). False if
// the device or on_report() fails.
bool camera_step(struct camera *camera, double deadline, enum source_status *status,
                 struct error *error);
bool camera_take_layout(struct camera *camera, struct error *error);
// The part of a step after the reading: starts this frame, and reports the one before,
// now or in the next call.
bool camera_submit(struct camera *camera, const struct frame *frame, struct error *error);
// Reports every frame that has been submitted.
bool camera_finish(struct camera *camera, struct error *error);
// Call it after camera_finish(), if `analyzed` is set. Lets each lesson take its sample from that
// frame, and fills in camstat's own answer.
bool camera_observe(const struct camera *camera, struct lesson *lessons, int count,
                    struct error *error);

// Reports the frames that are under way, and closes the source until camera_resume(). A source that
// could not be opened again, such as a pipe, is still read, and its frames are thrown away unseen.
bool camera_pause(struct camera *camera, struct error *error);
void camera_resume(struct camera *camera);

// For a reload: takes over the tally, the analyzers' state and their time. It raises no event.
void camera_inherit(struct camera *camera, const struct camera *previous);
