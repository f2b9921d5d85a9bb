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
    const struct schema_value *value = &schema->values[condition->value];
    const struct field *undecided = value->field->undecided;
    if (undecided && undecided != value->field) {
        condition->unknown = schema_index(schema, undecided, value->zone, NULL);
    }
    condition->needs_light = settings->needs_light && !undecided;

    if (settings->above.path[0]) {
        return bind_number(&condition->other, settings->above.path, schema, "above", problem);
    }
    if (settings->below.path[0]) {
        return bind_number(&condition->other, settings->below.path, schema, "below", problem);
    }
    return true;
}

static bool bind_class(struct condition *condition, const struct schema *schema,
                       struct option_problem *problem)
{
    const struct rule_settings *settings = condition->settings;
    condition->value = schema_find_class(schema, settings->zone);
    if (condition->value < 0) {
        return option_refuse(problem, "zone", "no zone \"%s\" has a classifier; name one that has",
                             settings->zone);
    }
    const char *const *labels = schema->values[condition->value].field->labels;
    char list[sizeof problem->message];
    struct text text = text_over(list, sizeof list);
    for (int i = 0; labels[i]; i++) {
        if (strcasecmp(labels[i], settings->is) == 0) {
            condition->class = i;
            return true;
        }
        text_printf(&text, "%s%s", text.length ? ", " : "", labels[i]);
    }
    return option_refuse(problem, "is", "the zone \"%s\" has no class \"%s\"; its classes are %s",
                         settings->zone, settings->is, list);
}

static bool bind_states(int *indexes, const struct state_names *names, const struct schema *schema,
                        const char *key, struct option_problem *problem)
{
    for (int i = 0; i < names->count; i++) {
        indexes[i] = schema_find_state(schema, names->items[i]);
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

int condition_causes(const struct condition *condition, int indexes[CONDITION_MAX_CAUSES])
{
    int count = 0;
    if (condition->value >= 0) {
        indexes[count++] = condition->value;
    }
    if (condition->other >= 0) {
        indexes[count++] = condition->other;
    }
    for (int i = 0; i < condition->settings->all.count; i++) {
        indexes[count++] = condition->all[i];
    }
    for (int i = 0; i < condition->settings->any.count; i++) {
        indexes[count++] = condition->any[i];
    }
    return count;
}

// What the value is compared with.
static double find_level(const struct condition *condition, const struct report *report,
                         bool was_on)
{
    const struct rule_settings *settings = condition->settings;
    double level = is_rising(settings) ? settings->above.number : settings->below.number;
    if (was_on && !isnan(settings->release)) {
        level = settings->release;
    }
    if (condition->other >= 0) {
        level += report->values[condition->other];
    }
    return level;
}

static enum state compare(const struct condition *condition, const struct report *report,
                          bool was_on)
{
    const double level = find_level(condition, report, was_on);
    // A zone with no class may be of the class that is counted, so a count is a range.
    const double least = report->values[condition->value];
    double most = least;
    if (condition->unknown >= 0) {
        most += report->values[condition->unknown];
    }
    // Every comparison with NAN is false, which leaves the state unknown.
    bool surely_on;
    bool surely_off;
    if (is_rising(condition->settings)) {
        surely_on = least > level;
        surely_off = most <= level;
    } else {
        surely_on = most < level;
        surely_off = least >= level;
    }
    if (surely_on) {
        return STATE_ON;
    }
    return surely_off ? STATE_OFF : STATE_UNKNOWN;
}

// On if one of the states is as wanted, off if none is, and unknown if one may be.
static enum state find_state(const int *indexes, int count, const double *values, enum state wanted)
{
    enum state found = STATE_OFF;
    for (int i = 0; i < count; i++) {
        const enum state state = state_from_value(values[indexes[i]]);
        if (state == wanted) {
            return STATE_ON;
        }
        if (state == STATE_UNKNOWN) {
            found = STATE_UNKNOWN;
        }
    }
    return found;
}

static enum state combine(const struct condition *condition, const double *values)
{
    const struct rule_settings *settings = condition->settings;
    const enum state required_is_off =
        find_state(condition->all, settings->all.count, values, STATE_OFF);
    const enum state forbidden_is_on =
        find_state(condition->none, settings->none.count, values, STATE_ON);
    enum state any_is_on = STATE_ON;
    if (settings->any.count > 0) {
        any_is_on = find_state(condition->any, settings->any.count, values, STATE_ON);
    }
    if (required_is_off == STATE_ON || forbidden_is_on == STATE_ON || any_is_on == STATE_OFF) {
        return STATE_OFF;
    }
    if (required_is_off == STATE_UNKNOWN || forbidden_is_on == STATE_UNKNOWN) {
        return STATE_UNKNOWN;
    }
    return any_is_on;
}

static enum state match_class(const struct condition *condition, const double *values)
{
    const double class = values[condition->value];
    if (isnan(class)) {
        return STATE_UNKNOWN;
    }
    return class == condition->class ? STATE_ON : STATE_OFF;
}

enum state condition_read(const struct condition *condition, const struct report *report,
                          bool was_on)
{
    if (condition->settings->value[0]) {
        return compare(condition, report, was_on);
    }
    if (condition->settings->zone[0]) {
        return match_class(condition, report->values);
    }
    return combine(condition, report->values);
}

double condition_reading(const struct condition *condition, const struct report *report)
{
    return condition->settings->value[0] ? report->values[condition->value] : NAN;
}

// The first of some values that is unknown, or -1. An index of -1 is skipped.
static int find_unknown(const int *indexes, int count, const double *values)
{
    for (int i = 0; i < count; i++) {
        if (indexes[i] >= 0 && isnan(values[indexes[i]])) {
            return indexes[i];
        }
    }
    return -1;
}

const char *condition_explain(const struct condition *condition, const struct report *report)
{
    const struct rule_settings *settings = condition->settings;
    const struct {
        const int *indexes;
        int count;
    } inputs[] = {
        {&condition->value, 1},
        {&condition->other, 1},
        {condition->all, settings->all.count},
        {condition->any, settings->any.count},
        {condition->none, settings->none.count},
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const int unknown = find_unknown(inputs[i].indexes, inputs[i].count, report->values);
        if (unknown >= 0 && report->reasons[unknown]) {
            return report->reasons[unknown];
        }
        if (unknown >= 0) {
            return "the value that it watches is unknown";
        }
    }
    return "too many of the zones that it counts have no class";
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
