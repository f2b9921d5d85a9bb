// An analyzer keeps state over time on the host: it reads each frame's report, fills in its own
// values, and raises events. It is one descriptor, and a row in table.h. Configuration, JSON,
// rules, dashboards and drawing follow from that; docs/development/contributing.md has an example.
#pragma once

#include "analyzer/output.h"
#include "base/option.h"
#include "model/health.h"
#include "model/learner.h"
#include "model/marks.h"
#include "model/motion.h"
#include "store/store.h"

// What an analyzer may need in its reports. Each is turned on for it.
enum analyzer_need {
    NEEDS_SCENE = 1 << 0,       // report->scene, and report->view, which is judged from it
    NEEDS_TRACKS = 1 << 1,      // report->motion
    NEEDS_EVERY_FRAME = 1 << 2, // the source must not skip frames to save work
};

// The keys of the products that metrics make for analyzers. Each is NULL while its metric is off.
struct product_settings {
    const struct health_timing *scene;
    const struct tracking_settings *tracks;
};

// The settings of an analyzer that has no keys of its own.
struct no_settings {
    char unused;
};

// What an analyzer is opened with. All that it points to outlives the analyzer's state.
struct analyzer_context {
    const void *settings; // its own
    struct product_settings products;
    const struct schema *schema;
    int first_value; // the index of the first of the descriptor's `fields`; the others follow it
    int first_patch; // where its own begin in report->patches
    const struct analyzer_output *output;
    void *resources;     // from load()
    struct store *store; // or NULL, to keep nothing
    struct arena *arena; // for its state
};

// Only enabled(), open() and analyze() must be given. From open() on, only the frame loop calls.
struct analyzer {
    // --- What it is

    struct option_table options; // its keys stand at the top level of the configuration
    bool (*enabled)(const void *settings, const struct product_settings *products);
    unsigned needs; // of enum analyzer_need

    // The values that it always has, with the paths GROUP.NAME.
    const char *group;
    const struct field *fields;
    int field_count;
    // Adds the values that depend on its settings, and checks those against the zones and the
    // values so far. A refusal has a key such as "rules.[2].value".
    bool (*describe)(const void *settings, struct schema *schema, struct option_problem *problem);
    // Adds the patches that the device is to cut for it. In a report they keep this order, from the
    // context's `first_patch` on. Each is cut in the frames for which its request is due.
    void (*list_patches)(const void *settings, const struct schema *schema,
                         struct patch_list *patches);
    // The events that no field names, since they are about no value. Ends with NULL.
    const struct event_type *const *events;

    // Fills in the paths that the configuration has left out. `folder` holds what this camera has
    // been taught, and is "" if there is no such place.
    void (*place_files)(void *settings, const char *folder);
    const struct learner *learner; // if it can be taught
    // For `camstat check`: logs what is unlikely to work on frames of this size.
    void (*warn)(const void *settings, int width, int height);
    // Refuses frames of a size at which it cannot work at all.
    bool (*check_size)(const struct analyzer_context *context, int width, int height,
                       struct error *error);

    // --- Its resources, such as models: they are slow to get, and so outlast any one input

    // A camera that has a store is a daemon's, and may start threads. NULL on failure.
    void *(*load)(const struct analyzer_context *context, struct error *error);
    void (*unload)(void *resources);

    // --- Its state, which starts again with each input

    // Returns the state, from the context's arena, or NULL if memory is short.
    void *(*open)(const struct analyzer_context *context);
    // It must not allocate or wait. Delays are measured on report->time, which never runs
    // backwards.
    void (*analyze)(void *state, struct report *report);
    // After analyze(), if someone wants this frame's picture.
    void (*draw)(const void *state, const struct report *report, struct marks *marks);
    // The camera is gone: all is unknown until frames come again, perhaps of another size.
    void (*interrupt)(void *state);
    // Takes over from the same analyzer before a reload, so that nothing flickers.
    void (*inherit)(void *state, const void *previous);
    // Forgets what it has learned of the scene.
    void (*relearn)(void *state);
    // The daemon is stopping: stores whatever it has held back to spare the card.
    void (*finish)(void *state);
};

#define ANALYZER_FIELDS(name, array)                                                               \
    .group = (name), .fields = (array), .field_count = COUNT_OF(array)
