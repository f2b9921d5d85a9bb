#include "analyzer/rules/condition.h"

#include "base/hash.h"
#include "base/spelling.h"
#include "base/text.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

static const char *nearest_path(const struct schema *schema, const char *path)
{
    const char *nearest = NULL;
    int least = INT_MAX;
    for (int i = 0; i < schema->value_count; i++) {
        const int distance = spelling_distance(path, schema->values[i].path);
        if (distance < least && schema->values[i].field->kind != VALUE_LABEL) {
            least = distance;
            nearest = schema->values[i].path;
        }
    }
    return nearest;
}

static bool bind_number(int *index, const char *path, const struct schema *schema, const char *key,
                        struct option_problem *problem)
{
    *index = schema_find(schema, path);
    if (*index >= 0 && schema->values[*index].field->kind != VALUE_LABEL) {
        return true;
    }
    if (*index >= 0) {
        return option_refuse(problem, key,
                             "no value \"%s\" is reported as a number; use `zone` and `is` for a "
                             "class, or `all` for a state",
                             path);
    }
    const char *nearest = nearest_path(schema, path);
    if (!nearest) {
        return option_refuse(problem, key, "no value \"%s\" is reported; enable its metric", path);
    }
    return option_refuse(problem, key,
                         "no value \"%s\" is reported; the nearest is \"%s\" (a metric that is "
                         "not enabled has no values)",
                         path, nearest);
}

static bool is_rising(const struct rule_settings *settings)
{
    return !isnan(settings->above.number);
}

static bool bind_comparison(struct condition *condition, const struct schema *schema,
                            struct option_problem *problem)
{
    const struct rule_settings *settings = condition->settings;
    if (!bind_number(&condition->value, settings->value, schema, "value", problem)) {
        return false;
    }
    const int unknown = schema_findf(schema, "%s.unknown", schema->values[condition->value].metric);
    condition->unknown = unknown == condition->value ? -1 : unknown;
    condition->needs_light = settings->needs_light && unknown < 0;
    const bool rising = is_rising(settings);
    const char *path = rising ? settings->above.path : settings->below.path;
    return !path[0] ||
           bind_number(&condition->other, path, schema, rising ? "above" : "below", problem);
}

static bool bind_class(struct condition *condition, const struct schema *schema,
                       struct option_problem *problem)
{
    const struct rule_settings *settings = condition->settings;
    condition->value = schema_findf(schema, "classes.%s", settings->zone);
    if (condition->value < 0) {
        return option_refuse(problem, "zone", "no zone \"%s\" has a classifier; name one that has",
                             settings->zone);
    }
    const char *const *labels = schema->values[condition->value].field->labels;
    char list[sizeof problem->message];
    struct text text = text_over(list, sizeof list);
    for (condition->class = 0; labels[condition->class]; condition->class ++) {
        if (strcasecmp(labels[condition->class], settings->is) == 0) {
            return true;
        }
        text_printf(&text, "%s%s", text.length ? ", " : "", labels[condition->class]);
    }
    return option_refuse(problem, "is", "the zone \"%s\" has no class \"%s\"; its classes are %s",
                         settings->zone, settings->is, list);
}

static bool bind_states(int *indexes, const struct state_names *names, const struct schema *schema,
                        const char *key, struct option_problem *problem)
{
    for (int i = 0; i < names->count; i++) {
        indexes[i] = schema_findf(schema, "states.%s", names->items[i]);
        if (indexes[i] < 0) {
            return option_refuse(problem, key,
                                 "there is no state \"%s\" before this rule; name an earlier rule, "
                                 "or enable health or motion",
                                 names->items[i]);
        }
    }
    return true;
}

bool condition_bind(struct condition *condition, const struct rule_settings *settings,
                    const struct schema *schema, struct option_problem *problem)
{
    *condition = (struct condition){settings, .value = -1, .other = -1, .unknown = -1};
    if (settings->value[0]) {
        return bind_comparison(condition, schema, problem);
    }
    if (settings->zone[0]) {
        return bind_class(condition, schema, problem);
    }
    return bind_states(condition->all, &settings->all, schema, "all", problem) &&
           bind_states(condition->any, &settings->any, schema, "any", problem) &&
           bind_states(condition->none, &settings->none, schema, "none", problem);
}

static enum state compare(const struct condition *condition, const struct report *report,
                          bool was_on)
{
    const struct rule_settings *settings = condition->settings;
    const bool rising = is_rising(settings);
    const double threshold = rising ? settings->above.number : settings->below.number;
    const double level = (was_on && !isnan(settings->release) ? settings->release : threshold) +
                         (condition->other < 0 ? 0 : report_value(report, condition->other));
    // A zone with no class may be of the one that is counted.
    const double least = report_value(report, condition->value);
    const double most = least + (condition->unknown < 0 ? 0 : report->values[condition->unknown]);
    if (rising ? least > level : most < level) {
        return STATE_ON;
    }
    return (rising ? most <= level : least >= level) ? STATE_OFF : STATE_UNKNOWN;
}

// Whether some of the states are as wanted.
static enum state find_state(const int *indexes, int count, const double *values, enum state wanted)
{
    enum state found = STATE_OFF;
    for (int i = 0; i < count && found != STATE_ON; i++) {
        const enum state state = state_from_value(values[indexes[i]]);
        found = state == wanted ? STATE_ON : state == STATE_UNKNOWN ? STATE_UNKNOWN : found;
    }
    return found;
}

static enum state combine(const struct condition *condition, const double *values)
{
    const struct rule_settings *settings = condition->settings;
    const enum state lacking = find_state(condition->all, settings->all.count, values, STATE_OFF);
    const enum state barred = find_state(condition->none, settings->none.count, values, STATE_ON);
    const enum state some = settings->any.count
                                ? find_state(condition->any, settings->any.count, values, STATE_ON)
                                : STATE_ON;
    if (lacking == STATE_ON || barred == STATE_ON || some == STATE_OFF) {
        return STATE_OFF;
    }
    return lacking == STATE_OFF && barred == STATE_OFF ? some : STATE_UNKNOWN;
}

enum state condition_read(const struct condition *condition, const struct report *report,
                          bool was_on)
{
    if (condition->settings->value[0]) {
        return compare(condition, report, was_on);
    }
    if (condition->settings->zone[0]) {
        const double class = report->values[condition->value];
        return isnan(class) ? STATE_UNKNOWN : class == condition->class ? STATE_ON : STATE_OFF;
    }
    return combine(condition, report->values);
}

uint64_t condition_identity(const struct rule_settings *settings)
{
    const char *const words[] = {settings->name,       settings->value, settings->above.path,
                                 settings->below.path, settings->zone,  settings->is};
    const struct state_names *const lists[] = {&settings->all, &settings->any, &settings->none};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        hash = hash_bytes(hash, words[i], strlen(words[i]) + 1);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        hash = hash_bytes(hash, lists[i], sizeof *lists[i]);
    }
    return hash;
}
