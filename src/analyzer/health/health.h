// The camera's health: six states, judged on each frame's scene.
#pragma once

#include "analyzer/rules/rules.h"

enum fault {
    FAULT_COVERED,
    FAULT_DARK,
    FAULT_OVEREXPOSED,
    FAULT_BLURRED,
    FAULT_FROZEN,
    FAULT_MOVED,
    FAULT_COUNT,
};

extern const char *const fault_names[FAULT_COUNT];

struct health;

// The schema must have the health metric's values. NULL when memory is short; free() it.
struct health *health_open(const struct health_settings *settings, const struct schema *schema,
                           const char *state_folder);

// Fills the report's first FAULT_COUNT states, and the health values that need earlier frames.
enum sight health_judge(struct health *health, struct report *report);
void health_interrupt(struct health *health);
void health_relearn(struct health *health);
void health_inherit(struct health *health, const struct health *previous);
