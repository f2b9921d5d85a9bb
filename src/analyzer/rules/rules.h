// The user's rules: a threshold on any reported value, with a release level and delays.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/latch.h"

// Whether the camera sees, for a rule that needs light.
enum sight {
    SIGHT_CLEAR,
    SIGHT_DOUBTFUL, // perhaps dark or covered, but not yet for long: the rule keeps its state
    SIGHT_LOST,
};

struct rule {
    struct rule_settings settings;
    int value; // an index into the report's values
    struct latch latch;
    bool was_on; // the last known state, which decides between the threshold and the release level
};

// Refuses, at `key`, a rule whose value is not in the schema.
bool rule_check_value(const struct rule_settings *settings, const struct schema *schema,
                      const char *key, struct option_problem *problem);

void rule_start(struct rule *rule, const struct rule_settings *settings,
                const struct schema *schema);
enum state rule_judge(struct rule *rule, const struct report *report, enum sight sight);
// Takes over from a rule of the same name on the same value, and ignores any other.
void rule_inherit(struct rule *rule, const struct rule *previous);
