// An analyzer keeps state over time on the host. It reads each frame's report and fills its own
// values in it. Only the frame loop calls one, once it is open.
#pragma once

#include "base/option.h"
#include "model/health.h"
#include "model/motion.h"
#include "model/report.h"
#include "store/store.h"

struct analyzer_settings {
    const struct health_timing *health; // NULL if it is not enabled
    const struct rule_list *rules;
    const struct tracking_settings *tracking; // NULL if motion is not enabled
    const struct line_list *lines;
    const struct classifier_list *classifiers;
    struct classifiers *models; // theirs; only open() needs them
};

struct analyzer {
    // The size of its state, or 0 if it is not enabled.
    size_t (*size)(const struct analyzer_settings *settings);
    // Adds its values to the schema. A refusal has a key such as "rules.[2].value".
    bool (*describe)(const struct analyzer_settings *settings, struct schema *schema,
                     struct option_problem *problem);
    // Fills a zeroed state. `store` may be NULL. False if memory is short.
    bool (*open)(void *state, const struct analyzer_settings *settings, const struct schema *schema,
                 struct store *store);
    // Delays are measured on report->time, which never runs backwards.
    void (*analyze)(void *state, struct report *report);
    // The camera is gone: all is unknown until frames come again, perhaps of another size.
    void (*interrupt)(void *state);
    // Takes over from the same analyzer before a reload, so that nothing flickers.
    void (*inherit)(void *state, const void *previous);
    // Forgets what it has learned of the scene. May be NULL.
    void (*relearn)(void *state);
};
