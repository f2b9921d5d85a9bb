// A sink carries results out of the daemon. Every call comes from the frame loop, and none may
// wait for the network or the disk, or allocate, except open(), layout() and close().
#pragma once

#include "base/error.h"
#include "model/report.h"

#include <stdatomic.h>

// Running totals since the daemon started, which any thread may read. Each has one writer.
struct telemetry {
    // The frame loop's.
    _Atomic uint64_t frames, dropped, frame_nanoseconds;
    // The MQTT sink's.
    _Atomic uint64_t outbox_depth, outbox_dropped, reconnects;
    atomic_bool broker_connected;
};

// All that it points to outlives the sink.
struct sink_context {
    const char *name;
    const struct schema *schema;
    const char *state_folder; // locked for this daemon; NULL if none can be written
    struct telemetry *telemetry;
    // Asks the daemon to learn its scene again. Any thread may call it.
    void (*request_relearn)(void);
};

// What the pipeline is planned for.
struct sink_layout {
    const char *source, *format, *device;
    int width, height;
    double fps;
    size_t plan_bytes, capture_bytes;
};

enum sink_ending {
    SINK_RELOAD, // another will open at once: say nothing, lose nothing
    SINK_STOP,   // say goodbye within half a second, and keep what is undelivered
    SINK_DRAIN,  // the input has ended: wait up to 10 s for delivery, then as SINK_STOP
};

// Calls other than `enabled`, `open` and `close` may be NULL.
struct sink_type {
    bool (*enabled)(const void *settings);
    // Whether it may ever ask for an inspected frame.
    bool (*inspects)(const void *settings);
    // Checks, for `camstat check` and before a reload, the files that the settings name.
    bool (*verify)(const void *settings, struct error *error);
    // `settings` outlives the sink. The camera starts as offline.
    void *(*open)(const void *settings, const struct sink_context *context, struct error *error);
    // Frees the sink. False if SINK_DRAIN left something undelivered.
    bool (*close)(void *sink, enum sink_ending ending, struct error *error);

    // Before the first frame of each plan. Copy what is needed.
    bool (*layout)(void *sink, const struct sink_layout *layout, struct error *error);
    void (*camera)(void *sink, bool online);
    // Asked before each frame starts.
    bool (*wants_inspection)(void *sink);
    // Each report, with its states and with `time` in Unix seconds.
    void (*frame)(void *sink, const struct report *report);
    void (*summary)(void *sink, const struct summary *summary);
    // Each change of a state, which includes becoming unknown when the camera goes.
    void (*event)(void *sink, const struct event *event);
};
