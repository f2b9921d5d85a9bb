#include "analyzer/rules/rules.h"

#include "analyzer/counters.h"
#include "analyzer/health/health.h"
#include "analyzer/latch.h"
#include "base/spelling.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { TOTAL_COUNT, TOTAL_SECONDS, TOTAL_FIELD_COUNT };

static const struct field total_fields[TOTAL_FIELD_COUNT] = {
    [TOTAL_COUNT] = {"count", "Activations", NULL, "rule_activations_total", .whole = true,
                     .kind = VALUE_COUNTER, .subject = "rule"},
    [TOTAL_SECONDS] = {"seconds", "Time on", "s", "rule_seconds_total", .kind = VALUE_COUNTER,
                       .subject = "rule"},
};

struct rule {
    struct rule_settings settings;
    int value, state, first_total; // indexes into the report's values
    struct latch latch;
    bool was_on; // the last known state, which decides between the threshold and the release level
    double totals[TOTAL_FIELD_COUNT]; // since the analyzer was opened
};

struct rules {
    double time; // of the last frame
    int count;
    struct rule items[];
};

#define LEVEL(member)                                                                              \
    OPTION(struct rule_settings, member, REAL), .initial = NAN, .min = -DBL_MAX, .max = DBL_MAX

static const struct option_spec options[] = {
    {OPTION(struct rule_settings, name, NAME), .required = true,
     .help = "The state's name. It must differ from other rules' and from the built-in states."},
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
    {OPTION(struct rule_settings, totals, BOOL),
     .help = "Whether to count how often the state turns on, and for how many seconds it is on."},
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
        if (distance < least && schema->values[i].field->kind != VALUE_LABEL) {
            least = distance;
            nearest = schema->values[i].path;
        }
    }
    return nearest;
}

static bool check_value(const struct rule_settings *settings, const struct schema *schema,
                        const char *key, struct option_problem *problem)
{
    const int index = schema_find(schema, settings->value);
    if (index >= 0 && schema->values[index].field->kind != VALUE_LABEL) {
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

static bool check_name(const struct analyzer_settings *settings, int index, const char *key,
                       struct option_problem *problem)
{
    const struct rule_list *rules = settings->rules;
    const char *name = rules->items[index].name;
    for (int i = 0; i < FAULT_COUNT; i++) {
        if (strcmp(name, fault_fields[i].name) == 0) {
            return option_refuse(problem, key, "\"%s\" is a health state; choose another name",
                                 name);
        }
    }
    if (settings->tracking && strcmp(name, "motion") == 0) {
        return option_refuse(problem, key, "\"motion\" is motion's own state; choose another name");
    }
    for (int i = 0; i < index; i++) {
        if (strcmp(name, rules->items[i].name) == 0) {
            return option_refuse(problem, key, "two rules are named \"%s\"; rename one", name);
        }
    }
    return true;
}

static size_t state_size(const struct analyzer_settings *settings)
{
    const int count = settings->rules->count;
    return count > 0 ? sizeof(struct rules) + count * sizeof(struct rule) : 0;
}

static bool describe(const struct analyzer_settings *settings, struct schema *schema,
                     struct option_problem *problem)
{
    const struct rule_list *rules = settings->rules;
    struct field *fields = arena_alloc(&schema->arena, rules->count * sizeof *fields);
    for (int i = 0; fields && i < rules->count; i++) {
        char name_key[32], value_key[32];
        snprintf(name_key, sizeof name_key, "rules.[%d].name", i);
        snprintf(value_key, sizeof value_key, "rules.[%d].value", i);
        if (!check_name(settings, i, name_key, problem) ||
            !check_value(&rules->items[i], schema, value_key, problem)) {
            return false;
        }
        fields[i] =
            (struct field){STATE_FIELD(rules->items[i].name), .watched = rules->items[i].value};
        schema_add(schema, WHOLE_FRAME, "states", &fields[i], 0);
        if (rules->items[i].totals) {
            counters_describe(schema, "totals", rules->items[i].name, total_fields,
                              TOTAL_FIELD_COUNT);
        }
    }
    return true;
}

static bool open_rules(void *state, const struct analyzer_settings *settings,
                       const struct schema *schema, struct store *store)
{
    (void)store;
    struct rules *rules = state;
    for (; rules->count < settings->rules->count; rules->count++) {
        const struct rule_settings *rule = &settings->rules->items[rules->count];
        char path[SCHEMA_PATH_SIZE];
        snprintf(path, sizeof path, "states.%s", rule->name);
        rules->items[rules->count] = (struct rule){
            .settings = *rule,
            .value = schema_find(schema, rule->value),
            .state = schema_find(schema, path),
            .first_total = counters_find(schema, "totals", rule->name, total_fields),
            .latch = LATCH_UNKNOWN,
        };
    }
    return true;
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

// While the visibility is in doubt, a rule that needs light keeps its state.
static enum state evaluate(struct rule *rule, const struct report *report,
                           enum visibility visibility)
{
    const struct rule_settings *settings = &rule->settings;
    if (visibility == VISIBILITY_CLEAR || !settings->needs_light) {
        const struct latch_delays delays = {.on = settings->on_delay, .off = settings->off_delay};
        latch_feed(&rule->latch, read_value(rule, report_value(report, rule->value)), report->time,
                   &delays);
    } else if (visibility == VISIBILITY_LOST) {
        rule->latch = LATCH_UNKNOWN;
    }
    if (rule->latch.state != STATE_UNKNOWN) {
        rule->was_on = rule->latch.state == STATE_ON;
    }
    return rule->latch.state;
}

static void analyze(void *state, struct report *report, enum visibility *visibility)
{
    struct rules *rules = state;
    for (struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        // Neither a spell of unknown nor a gap in the frames adds time, or another activation.
        const bool was_on = rule->was_on;
        rule->totals[TOTAL_SECONDS] +=
            rule->latch.state == STATE_ON ? report->time - rules->time : 0;
        report_set_state(report, rule->state, evaluate(rule, report, *visibility));
        rule->totals[TOTAL_COUNT] += rule->was_on && !was_on;
        if (rule->settings.totals) {
            counters_report(report, rule->first_total, rule->totals, TOTAL_FIELD_COUNT);
        }
    }
    rules->time = report->time;
}

static void interrupt(void *state)
{
    struct rules *rules = state;
    for (int i = 0; i < rules->count; i++) {
        rules->items[i].latch = LATCH_UNKNOWN;
    }
}

// A rule takes over from one of the same name on the same value. Its totals start at zero.
static void inherit(void *state, const void *previous_state)
{
    struct rules *rules = state;
    const struct rules *previous = previous_state;
    rules->time = previous->time;
    for (struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        for (const struct rule *old = previous->items; old < previous->items + previous->count;
             old++) {
            if (strcmp(rule->settings.name, old->settings.name) == 0 &&
                strcmp(rule->settings.value, old->settings.value) == 0) {
                rule->latch = old->latch;
                rule->was_on = old->was_on;
            }
        }
    }
}

const struct analyzer rules_analyzer = {
    .size = state_size,
    .describe = describe,
    .open = open_rules,
    .analyze = analyze,
    .interrupt = interrupt,
    .inherit = inherit,
};
