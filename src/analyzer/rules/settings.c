#include "analyzer/rules/settings.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define ANY_NUMBER .initial = NAN, .min = -DBL_MAX, .max = DBL_MAX
#define STATES(member)                                                                             \
    OPTION(struct rule_settings, member, LIST), OPTION_ITEMS(struct state_names, &state_name)

static const struct option_spec state_name = {
    .type = OPTION_NAME, .size = OPTION_NAME_SIZE, .refers_to = "rules", .help = "A state's name."};

static const struct option_spec span_text = {
    .type = OPTION_TEXT, .size = OPTION_NAME_SIZE, .help = "Days, times or both."};

static const struct option_spec options[] = {
    {OPTION(struct rule_settings, name, NAME), .required = true,
     .help = "The state's name. It must differ from other rules' and from the built-in states."},
    {OPTION_TITLE(struct rule_settings)},
    {OPTION(struct rule_settings, value, TEXT), .is_value_path = true,
     .help = "A path in the report, such as \"zones.bay.edges.density\" or \"blobs.by_scale.0\"."},
    {OPTION(struct rule_settings, above, LEVEL), ANY_NUMBER,
     .help = "On when the value is strictly above this number, or the value at this path. Give "
             "either this or `below`."},
    {OPTION(struct rule_settings, below, LEVEL), ANY_NUMBER,
     .help = "On when the value is strictly below this."},
    {OPTION(struct rule_settings, release, REAL), ANY_NUMBER,
     .help = "Once on, the state stays on until the value is back at this level, which keeps it "
             "from flickering. If not set, it is the same as `above` or `below`. If that key is a "
             "path, `release` is an offset from the value at that path."},
    {OPTION(struct rule_settings, zone, NAME), .refers_to = "zones",
     .help = "A zone whose class the rule watches, instead of a `value`."},
    {OPTION(struct rule_settings, is, NAME), .help = "On when the zone has this class."},
    {STATES(all), .help = "Built-in states or earlier rules that must all be on. Use this, `any` "
                          "or `none` instead of a `value`."},
    {STATES(any), .help = "States of which at least one must be on."},
    {STATES(none), .help = "States that must all be off."},
    {OPTION(struct rule_settings, during, LIST), OPTION_ITEMS(struct span_texts, &span_text),
     .help = "The local times at which it may be on, such as [\"Mon-Fri 22:00-06:00\", \"Sun\"]; "
             "always if not set."},
    {OPTION(struct rule_settings, on_delay, REAL), .max = 86400, .in_seconds = true,
     .help = "Seconds that the condition must hold, without a break, before the state turns on."},
    {OPTION(struct rule_settings, off_delay, REAL), .max = 86400, .in_seconds = true,
     .help = "Seconds that the condition must be over before the state turns off."},
    {OPTION(struct rule_settings, needs_light, BOOL), .initial = true,
     .help = "Whether a rule on a metric is unknown while the camera is dark or covered."},
    {OPTION(struct rule_settings, totals, BOOL),
     .help = "Whether to count how often the state turns on, and for how many seconds it is on."},
};

static bool check_levels(const struct rule_settings *rule, struct option_problem *problem)
{
    if (isnan(rule->above.number) && isnan(rule->below.number)) {
        return option_refuse(problem, "name", "rule \"%s\" needs `above` or `below`", rule->name);
    }
    if (!isnan(rule->above.number) && !isnan(rule->below.number)) {
        return option_refuse(problem, "below",
                             "rule \"%s\" has both `above` and `below`; write a rule for each",
                             rule->name);
    }
    if (rule->release > rule->above.number) {
        return option_refuse(problem, "release", "`release` must be at most %s%g",
                             rule->above.path[0] ? "" : "`above`, which is ", rule->above.number);
    }
    if (rule->release < rule->below.number) {
        return option_refuse(problem, "release", "`release` must be at least %s%g",
                             rule->below.path[0] ? "" : "`below`, which is ", rule->below.number);
    }
    return true;
}

bool rule_read_schedule(const struct rule_settings *rule, struct schedule *schedule,
                        struct option_problem *problem)
{
    schedule->count = rule->during.count;
    for (int i = 0; i < rule->during.count; i++) {
        const char *text = rule->during.items[i];
        struct error error;
        if (!schedule_parse_span(text, &schedule->spans[i], &error)) {
            char key[32];
            snprintf(key, sizeof key, "during.[%d]", i);
            return option_refuse(problem, key,
                                 "\"%s\" is not a schedule: %s. Write it like \"Mon-Fri "
                                 "22:00-06:00\", \"Sat,Sun\" or \"08:30-17:00\"",
                                 text, error.message);
        }
    }
    return true;
}

static bool check_kind(const struct rule_settings *rule, struct option_problem *problem)
{
    const bool on_value = rule->value[0] || !isnan(rule->above.number) ||
                          !isnan(rule->below.number) || !isnan(rule->release);
    const bool on_class = rule->zone[0] || rule->is[0];
    const bool on_states = rule->all.count + rule->any.count + rule->none.count > 0;
    const int kinds = on_value + on_class + on_states;
    if (kinds > 1 || (kinds == 0 && rule->during.count == 0)) {
        return option_refuse(problem, "name",
                             "rule \"%s\" needs just one of: `value` with a level; `zone` with "
                             "`is`; or lists in `all`, `any` and `none`",
                             rule->name);
    }
    if (on_class && !(rule->zone[0] && rule->is[0])) {
        return option_refuse(problem, rule->is[0] ? "zone" : "is",
                             "it is missing; give both `zone` and `is`");
    }
    if (on_value && !rule->value[0]) {
        return option_refuse(problem, "value", "it is missing; give a path in the report");
    }
    if (on_value) {
        return check_levels(rule, problem);
    }
    return true;
}

static bool check(const void *settings, struct option_problem *problem)
{
    struct schedule schedule;
    return check_kind(settings, problem) && rule_read_schedule(settings, &schedule, problem);
}

static const struct option_table table = {OPTION_TABLE(options), .check = check};

const struct option_spec rule_option = {.type = OPTION_GROUP,
                                        .size = sizeof(struct rule_settings),
                                        .table = &table,
                                        .value_group = "totals"};
