// What a rule asks of one report.
#pragma once

#include "analyzer/rules/settings.h"
#include "model/report.h"

// The numbers are indexes into a report's values, or -1.
struct condition {
    const struct rule_settings *settings;
    int value, other; // `value` may be a class; `other` is what it is compared with
    int unknown;      // if `value` counts the zones of a class, the count of those with none
    int class;
    bool needs_light; // classes, their counts and states say for themselves when they are unknown
    int all[RULE_MAX_STATES], any[RULE_MAX_STATES], none[RULE_MAX_STATES];
};

enum { CONDITION_MAX_CAUSES = 2 * RULE_MAX_STATES };

// Finds the rule's inputs. A refusal has the rule's own key, such as "value".
bool condition_bind(struct condition *condition, const struct rule_settings *settings,
                    const struct schema *schema, struct option_problem *problem);
// Gives the indexes of the inputs that can turn it on, and returns how many they are.
int condition_causes(const struct condition *condition, int indexes[CONDITION_MAX_CAUSES]);
// `was_on` decides between the threshold and the release level.
enum state condition_read(const struct condition *condition, const struct report *report,
                          bool was_on);
// The value that it compares with a level, or NAN for another kind of rule.
double condition_reading(const struct condition *condition, const struct report *report);
// Why condition_read() gives an unknown state, for report_explain().
const char *condition_explain(const struct condition *condition, const struct report *report);
// It is the same for two rules that have the same name and inputs.
uint64_t condition_identity(const struct rule_settings *settings);
