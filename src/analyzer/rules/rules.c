#include "analyzer/rules/rules.h"

#include "base/spelling.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define LEVEL(member)                                                                              \
    OPTION(struct rule_settings, member, REAL), .initial = NAN, .min = -DBL_MAX, .max = DBL_MAX

static const struct option_spec options[] = {
    {OPTION(struct rule_settings, name, NAME), .required = true,
     .help = "The state's name. It must differ from other rules' and from the health states."},
    {OPTION(struct rule_settings, value, TEXT), .required = true,
     .help = "A path in the report, such as \"zones.bay.edges.density\" or \"blobs.by_scale.0\"."},
    {LEVEL(above),
     .help = "On when the value is strictly above this. Give either this or `below`."},
    {LEVEL(below), .help = "On when the value is strictly below this."},
    {LEVEL(release),
     .help = "Once on, the state stays on until the value is back at this level. If not set, it "
             "is the level of `above` or `below`."},
    {OPTION(struct rule_settings, on_delay, REAL), .max = 86400,
     .help = "Seconds that the condition must hold, without a break, before the state turns on."},
    {OPTION(struct rule_settings, off_delay, REAL), .max = 86400,
     .help = "Seconds that the condition must be over before the state turns off."},
    {OPTION(struct rule_settings, needs_light, BOOL), .initial = true,
     .help = "Whether the state is unknown while the camera is dark or covered."},
};

static bool check_levels(const void *settings, struct option_problem *problem)
{
    const struct rule_settings *rule = settings;
    if (isnan(rule->above) && isnan(rule->below)) {
        return option_refuse(problem, "name", "rule \"%s\" needs `above` or `below`", rule->name);
    }
    if (!isnan(rule->above) && !isnan(rule->below)) {
        return option_refuse(problem, "below",
                             "rule \"%s\" has both `above` and `below`; write a rule for each",
                             rule->name);
    }
    if (rule->release > rule->above) {
        return option_refuse(problem, "release", "`release` must be at most `above`, which is %g",
                             rule->above);
    }
    if (rule->release < rule->below) {
        return option_refuse(problem, "release", "`release` must be at least `below`, which is %g",
                             rule->below);
    }
    return true;
}

static const struct option_table table = {OPTION_TABLE(options), .check = check_levels};

const struct option_spec rule_option = {
    .type = OPTION_GROUP, .size = sizeof(struct rule_settings), .table = &table};

static const char *nearest_path(const struct schema *schema, const char *path)
{
    const char *nearest = NULL;
    int least = INT_MAX;
    for (int i = 0; i < schema->value_count; i++) {
        const int distance = spelling_distance(path, schema->values[i].path);
        if (distance < least) {
            least = distance;
            nearest = schema->values[i].path;
        }
    }
    return nearest;
}

bool rule_check_value(const struct rule_settings *settings, const struct schema *schema,
                      const char *key, struct option_problem *problem)
{
    if (schema_find(schema, settings->value) >= 0) {
        return true;
    }
    const char *nearest = nearest_path(schema, settings->value);
    if (!nearest) {
        return option_refuse(problem, key, "no value \"%s\" is reported; enable its metric",
                             settings->value);
    }
    return option_refuse(problem, key,
                         "no value \"%s\" is reported; the nearest is \"%s\" (a metric that is "
                         "not enabled has no values)",
                         settings->value, nearest);
}

void rule_start(struct rule *rule, const struct rule_settings *settings,
                const struct schema *schema)
{
    *rule = (struct rule){
        .settings = *settings,
        .value = schema_find(schema, settings->value),
        .latch = LATCH_UNKNOWN,
    };
}

static enum state read_value(const struct rule *rule, double value)
{
    const struct rule_settings *settings = &rule->settings;
    if (isnan(value)) {
        return STATE_UNKNOWN;
    }
    const bool rising = !isnan(settings->above);
    const double threshold = rising ? settings->above : settings->below;
    const double level = rule->was_on && !isnan(settings->release) ? settings->release : threshold;
    return (rising ? value > level : value < level) ? STATE_ON : STATE_OFF;
}

enum state rule_judge(struct rule *rule, const struct report *report, enum sight sight)
{
    const struct rule_settings *settings = &rule->settings;
    if (sight == SIGHT_CLEAR || !settings->needs_light) {
        const struct latch_delays delays = {.on = settings->on_delay, .off = settings->off_delay};
        latch_feed(&rule->latch, read_value(rule, report->values[rule->value]), report->time,
                   &delays);
    } else if (sight == SIGHT_LOST) {
        rule->latch = LATCH_UNKNOWN;
    }
    if (rule->latch.state != STATE_UNKNOWN) {
        rule->was_on = rule->latch.state == STATE_ON;
    }
    return rule->latch.state;
}

void rule_inherit(struct rule *rule, const struct rule *previous)
{
    if (strcmp(rule->settings.name, previous->settings.name) == 0 &&
        strcmp(rule->settings.value, previous->settings.value) == 0) {
        rule->latch = previous->latch;
        rule->was_on = previous->was_on;
    }
}
