// A rule's condition, evaluated on a single report, without the rule's delays.
#pragma once

#include "analyzer/rules/settings.h"
#include "model/report.h"

// The numbers are indexes into a report's values, or -1.
struct condition {
    const struct rule_settings *settings;
    int value, other; // `value` may be a class; `other` is what it is compared with
    // If `value` counts the zones of a class, this is the count of the zones whose class is
    // unknown.
    int unknown;
    int class;
    // False for classes, their counts and states, which turn unknown by themselves in poor light.
    bool needs_light;
    int all[RULE_MAX_STATES], any[RULE_MAX_STATES], none[RULE_MAX_STATES];
};

enum { CONDITION_MAX_CAUSES = 2 * RULE_MAX_STATES };

// Looks up the rule's inputs in the schema. On failure, the problem's key is relative to the rule,
// such as "value".
bool condition_bind(struct condition *condition, const struct rule_settings *settings,
                    const struct schema *schema, struct option_problem *problem);
// Gives the indexes of the inputs that can turn it on, and returns how many they are.
int condition_causes(const struct condition *condition, int indexes[CONDITION_MAX_CAUSES]);
// `was_on` selects the release level in place of the threshold, for hysteresis.
enum state condition_read(const struct condition *condition, const struct report *report,
                          bool was_on);
// The value that it compares with a level, or NAN for another kind of rule.
double condition_reading(const struct condition *condition, const struct report *report);
// Why condition_read() gives an unknown state, for report_explain().
const char *condition_explain(const struct condition *condition, const struct report *report);
// A hash of the rule's name and inputs, by which a reload recognises the same rule.
uint64_t condition_identity(const struct rule_settings *settings);
