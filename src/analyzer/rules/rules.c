#include "analyzer/rules/rules.h"

#include "analyzer/counters.h"
#include "analyzer/health/health.h"
#include "analyzer/latch.h"
#include "analyzer/rules/condition.h"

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
    struct condition condition;
    uint64_t identity;
    int state, first_total; // indexes into the report's values
    struct latch latch;
    bool was_on;                      // the last known state
    double totals[TOTAL_FIELD_COUNT]; // since the analyzer was opened
};

struct rules {
    double time; // of the last frame
    int count;
    struct rule items[];
};

static bool check_name(const struct analyzer_settings *settings, int index,
                       struct option_problem *problem)
{
    const struct rule_list *rules = settings->rules;
    const char *name = rules->items[index].name;
    for (int i = 0; i < FAULT_COUNT; i++) {
        if (strcmp(name, fault_fields[i].name) == 0) {
            return option_refuse(problem, "name", "\"%s\" is a health state; choose another name",
                                 name);
        }
    }
    if (settings->tracking && strcmp(name, "motion") == 0) {
        return option_refuse(problem, "name",
                             "\"motion\" is motion's own state; choose another name");
    }
    for (int i = 0; i < index; i++) {
        if (strcmp(name, rules->items[i].name) == 0) {
            return option_refuse(problem, "name", "two rules are named \"%s\"; rename one", name);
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
        const struct rule_settings *rule = &rules->items[i];
        if (!check_name(settings, i, problem) ||
            !condition_bind(&(struct condition){0}, rule, schema, problem)) {
            const struct option_problem own = *problem;
            snprintf(problem->key, sizeof problem->key, "rules.[%d].%.32s", i, own.key);
            return false;
        }
        fields[i] =
            (struct field){STATE_FIELD(rule->name), .watched = rule->value[0] ? rule->value : NULL};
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
        struct rule *opened = &rules->items[rules->count];
        *opened = (struct rule){
            .identity = condition_identity(rule),
            .state = schema_findf(schema, "states.%s", rule->name),
            .first_total = counters_find(schema, "totals", rule->name, total_fields),
            .latch = LATCH_UNKNOWN,
        };
        condition_bind(&opened->condition, rule, schema, &(struct option_problem){0});
    }
    return true;
}

// While the visibility is in doubt, a rule that needs light keeps its state.
static enum state evaluate(struct rule *rule, const struct report *report)
{
    const enum visibility visibility = report->view.visibility;
    const struct rule_settings *settings = rule->condition.settings;
    if (visibility == VISIBILITY_CLEAR || !rule->condition.needs_light) {
        const struct latch_delays delays = {.on = settings->on_delay, .off = settings->off_delay};
        latch_feed(&rule->latch, condition_read(&rule->condition, report, rule->was_on),
                   report->time, &delays);
    } else if (visibility == VISIBILITY_LOST) {
        rule->latch = LATCH_UNKNOWN;
    }
    if (rule->latch.state != STATE_UNKNOWN) {
        rule->was_on = rule->latch.state == STATE_ON;
    }
    return rule->latch.state;
}

static void analyze(void *state, struct report *report)
{
    struct rules *rules = state;
    for (struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        // Neither a spell of unknown nor a gap in the frames adds time, or another activation.
        const bool was_on = rule->was_on;
        rule->totals[TOTAL_SECONDS] +=
            rule->latch.state == STATE_ON ? report->time - rules->time : 0;
        report_set_state(report, rule->state, evaluate(rule, report));
        rule->totals[TOTAL_COUNT] += rule->was_on && !was_on;
        if (rule->condition.settings->totals) {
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

// A rule takes over from one of the same name on the same inputs. Its totals start at zero.
static void inherit(void *state, const void *previous_state)
{
    struct rules *rules = state;
    const struct rules *previous = previous_state;
    rules->time = previous->time;
    for (struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        for (const struct rule *old = previous->items; old < previous->items + previous->count;
             old++) {
            if (rule->identity == old->identity) {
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
