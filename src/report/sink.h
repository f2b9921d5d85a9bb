// A sink carries results out of the daemon. From start() on, its calls come one at a time, and none
// may wait for the network or the disk, or allocate, except start(), layout() and close().
#pragma once

#include "base/error.h"
#include "model/report.h"
#include "report/requests.h"

#include <stdatomic.h>

// Running totals since the daemon started, which any thread may read.
struct telemetry {
    // The frame loop's.
    _Atomic uint64_t frames, dropped, frame_nanoseconds;
    // The MQTT sink's.
    _Atomic uint64_t outbox_depth, outbox_dropped, reconnects;
    atomic_bool broker_connected;
};

// What the daemon can be asked to do, whether by a signal, its control socket or MQTT.
enum command {
    COMMAND_STOP = 1 << 0,
    COMMAND_RELOAD = 1 << 1,
    COMMAND_RELEARN = 1 << 2,
    COMMAND_RESET = 1 << 3,
};

// All that it points to outlives the sink.
struct sink_context {
    const char *name;
    uint64_t source_id; // the same for the same source, under any name
    const struct schema *schema;
    struct store *store;
    struct telemetry *telemetry;
    void (*command)(enum command command); // from any thread
    struct requests *requests;             // for daemon/editor.h
    json_t *setup;                         // as daemon/edits.h describes it; read only
};

// The calls from `camera` on may be NULL.
struct sink_type {
    bool (*enabled)(const void *settings);
    // Whether it may ever ask for an inspected frame.
    bool (*inspects)(const void *settings);
    // Checks, for `camstat check` and before a reload, the files that the settings name.
    bool (*verify)(const void *settings, struct error *error);

    // Does all that can fail, and nothing that shows. `previous` is the sink that it is to replace,
    // or NULL; that one is still at work, on another thread. `settings` outlives the sink.
    void *(*prepare)(const void *settings, const struct sink_context *context, const void *previous,
                     struct error *error);
    // Before the first start(), for each store that this camera had under another name. Optional.
    void (*adopt)(void *sink, const struct store *former);
    // Goes to work, taking from `previous` whatever has not changed: its connection, say.
    void (*start)(void *sink, void *previous);
    // Frees the sink. One that is at work says goodbye, within half a second.
    void (*close)(void *sink);
    // Before the first frame of each plan, which may be before start().
    bool (*layout)(void *sink, const struct camera_info *info, struct error *error);
    // Asked before each frame starts.
    bool (*wants_inspection)(void *sink);

    void (*camera)(void *sink, bool online);
    // Each report, with `time` in Unix seconds.
    void (*frame)(void *sink, const struct report *report);
    void (*summary)(void *sink, const struct summary *summary);
    // Each event, which includes a state's becoming unknown when the camera goes.
    void (*event)(void *sink, const struct numbered_event *event);
    // How many of the latest events a kill would lose.
    uint64_t (*unsaved_events)(void *sink);
    // No more will come. Returns how many messages are undelivered; if any, the error says so.
    uint64_t (*drain)(void *sink, struct error *error);
};
