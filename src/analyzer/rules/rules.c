#include "analyzer/rules/rules.h"

#include "analyzer/health/health.h"
#include "analyzer/latch.h"
#include "analyzer/rules/condition.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static const struct option_spec options[] = {
    {OPTION(struct rules_settings, rules, LIST), OPTION_ITEMS(struct rule_list, &rule_option),
     .help =
         "States of your own, each based on a reported value, a zone's class, or other states."},
};

// Each rule has a copy of it, under its own name.
static const struct field state_field = {STATE_FIELD(NULL), .kept = true};

// The event of a rule that compares a value also carries that value, as "reading".
static const struct event_field threshold_event_fields[] = {
    {"state", EVENT_NAME},
    {"value", EVENT_NUMBER},
    {"reading", EVENT_NUMBER},
};
static const struct event_type threshold_event = {"state", EVENT_FIELDS(threshold_event_fields)};

enum { TOTAL_COUNT, TOTAL_SECONDS, TOTAL_FIELD_COUNT };

static const struct field total_fields[TOTAL_FIELD_COUNT] = {
    [TOTAL_COUNT] = {"count", "Activations", NULL, "rule_activations_total", .whole = true,
                     .kind = VALUE_COUNTER, .subject = "rule"},
    [TOTAL_SECONDS] = {"seconds", "Time on", "s", "rule_seconds_total", .kind = VALUE_COUNTER,
                       .device_class = "duration", .subject = "rule"},
};

struct rule {
    struct condition condition;
    struct schedule schedule;
    uint64_t identity;
    int state;       // an index into the report's values
    int first_total; // likewise, or -1 if it has no totals
    struct latch latch;
    bool redefined; // a reload has changed its inputs, and it has not been known since
};

struct rules {
    const struct analyzer_output *output;
    int count;
    struct rule items[];
};

static bool enabled(const void *values, const struct product_settings *products)
{
    (void)products;
    const struct rules_settings *settings = values;
    return settings->rules.count > 0;
}

static bool check_name(const char *name, const struct schema *schema,
                       struct option_problem *problem)
{
    // The names of health states are refused even while health is off, since it is on by default.
    for (int i = 0; i < FAULT_COUNT; i++) {
        if (strcmp(name, fault_fields[i].name) == 0) {
            return option_refuse(problem, "name", "\"%s\" is a health state; choose another name",
                                 name);
        }
    }
    if (schema_find_state(schema, name) >= 0) {
        return option_refuse(problem, "name", "\"%s\" is a built-in state; choose another name",
                             name);
    }
    return true;
}

// Lists the values that can turn a rule on. It stores their paths, because indexes change until the
// schema is complete.
static const char *const *list_causes(const struct condition *condition, struct schema *schema)
{
    int indexes[CONDITION_MAX_CAUSES];
    const int count = condition_causes(condition, indexes);
    const char **causes = arena_alloc(&schema->arena, (count + 1) * sizeof *causes);
    char *paths = arena_alloc(&schema->arena, (size_t)count * SCHEMA_PATH_SIZE);
    for (int i = 0; causes && paths && i < count; i++) {
        char *path = paths + (size_t)i * SCHEMA_PATH_SIZE;
        causes[i] = memcpy(path, schema->values[indexes[i]].path, SCHEMA_PATH_SIZE);
    }
    return causes;
}

static void add_values(const struct condition *condition, struct schema *schema)
{
    const struct rule_settings *rule = condition->settings;
    struct field *state = schema_copy_field(schema, &state_field, rule->name);
    if (!state) {
        return;
    }
    state->causes = list_causes(condition, schema);
    if (rule->value[0]) {
        state->watched = rule->value;
        state->event = &threshold_event;
    }
    schema_add(schema, WHOLE_FRAME, "states", state, 0);
    if (rule->totals) {
        schema_add_item(schema, "totals", rule->name, total_fields, TOTAL_FIELD_COUNT);
    }
}

static bool describe(const void *values, struct schema *schema, struct option_problem *problem)
{
    const struct rules_settings *settings = values;
    for (int i = 0; i < settings->rules.count; i++) {
        const struct rule_settings *rule = &settings->rules.items[i];
        struct condition condition;
        struct option_problem own;
        if (!check_name(rule->name, schema, &own) ||
            !condition_bind(&condition, rule, schema, &own)) {
            *problem = own;
            snprintf(problem->key, sizeof problem->key, "rules.[%d].%.32s", i, own.key);
            return false;
        }
        add_values(&condition, schema);
    }
    return true;
}

static void *open_rules(const struct analyzer_context *context)
{
    const struct rules_settings *settings = context->settings;
    const struct schema *schema = context->schema;
    const int count = settings->rules.count;
    struct rules *rules = arena_alloc(context->arena, sizeof *rules + count * sizeof(struct rule));
    if (!rules) {
        return NULL;
    }
    rules->output = context->output;
    rules->count = count;
    for (int i = 0; i < count; i++) {
        const struct rule_settings *rule = &settings->rules.items[i];
        rules->items[i] = (struct rule){
            .identity = condition_identity(rule),
            .state = schema_find_state(schema, rule->name),
            .first_total = schema_index(schema, total_fields, WHOLE_FRAME, rule->name),
            .latch = LATCH_UNKNOWN,
        };
        struct option_problem none; // describe() has already checked the rule, so these cannot fail
        condition_bind(&rules->items[i].condition, rule, schema, &none);
        rule_read_schedule(rule, &rules->items[i].schedule, &none);
    }
    tzset(); // here, so that no frame waits for the time zone's file
    return rules;
}

// Whether the rule is on. While it is unknown, the answer is its last known state, which may be
// from before a restart.
static bool was_last_on(const struct rule *rule, const struct tally *tally)
{
    if (rule->latch.state != STATE_UNKNOWN) {
        return rule->latch.state == STATE_ON;
    }
    return tally_last_label(tally, rule->state) == STATE_ON;
}

// While the visibility is in doubt, a rule that needs light keeps its state.
static void follow_condition(struct rule *rule, const struct report *report, bool was_on)
{
    const struct rule_settings *settings = rule->condition.settings;
    const enum visibility visibility = report->view.visibility;
    if (visibility == VISIBILITY_CLEAR || !rule->condition.needs_light) {
        // A rule that was on has waited out its delay already.
        const struct latch_delays delays = {.on = was_on ? 0 : settings->on_delay,
                                            .off = settings->off_delay};
        latch_feed(&rule->latch, condition_read(&rule->condition, report, was_on), report->time,
                   &delays);
    } else if (visibility == VISIBILITY_LOST) {
        rule->latch = LATCH_UNKNOWN;
    }
}

// Whether the rule may be on now. That is unknown if the frame has no time of day.
static enum state read_schedule(const struct rule *rule, const struct report *report)
{
    if (rule->schedule.count == 0) {
        return STATE_ON;
    }
    if (isnan(report->unix_time)) {
        return STATE_UNKNOWN;
    }
    return schedule_includes(&rule->schedule, report->unix_time) ? STATE_ON : STATE_OFF;
}

static void run_timer(const struct rule *rule, const struct analyzer_output *output)
{
    if (rule->first_total >= 0) {
        output_run_timer(output, rule->first_total + TOTAL_SECONDS, rule->latch.state == STATE_ON);
    }
}

static const char *explain(const struct rule *rule, const struct report *report)
{
    if (read_schedule(rule, report) == STATE_UNKNOWN) {
        return "it has a schedule, and the clock has not been set";
    }
    if (rule->condition.needs_light && report->view.visibility != VISIBILITY_CLEAR) {
        return report->view.reason;
    }
    if (rule->latch.reading == STATE_ON) {
        return "its condition holds, but not yet for as long as its delay";
    }
    return condition_explain(&rule->condition, report);
}

static void update(struct rule *rule, const struct analyzer_output *output, struct report *report)
{
    const bool was_on = was_last_on(rule, output->tally);
    const enum state scheduled = read_schedule(rule, report);
    if (scheduled == STATE_ON) {
        follow_condition(rule, report, was_on && !rule->redefined);
    } else {
        rule->latch = (struct latch){.state = scheduled, .reading = scheduled};
    }
    const enum state state = rule->latch.state;
    if (state != STATE_UNKNOWN) {
        rule->redefined = false;
    } else {
        report_explain(report, rule->state, explain(rule, report));
    }

    // A rule that was already on before a restart, or before it turned unknown, is not counted
    // again.
    if (state == STATE_ON && !was_on && rule->first_total >= 0) {
        output_count(output, report, rule->first_total + TOTAL_COUNT, 1);
    }
    run_timer(rule, output);
    const struct event_value reading = {.number = condition_reading(&rule->condition, report)};
    output_set_label(output, report, rule->state, state_value(state), &reading);
}

static void analyze(void *state, struct report *report)
{
    struct rules *rules = state;
    for (int i = 0; i < rules->count; i++) {
        update(&rules->items[i], rules->output, report);
    }
}

static void interrupt(void *state)
{
    struct rules *rules = state;
    for (int i = 0; i < rules->count; i++) {
        rules->items[i].latch = LATCH_UNKNOWN;
    }
}

static const struct rule *find_rule(const struct rules *rules, const char *name)
{
    for (int i = 0; i < rules->count; i++) {
        if (strcmp(rules->items[i].condition.settings->name, name) == 0) {
            return &rules->items[i];
        }
    }
    return NULL;
}

// A rule keeps its state and its running delay if it has the same name and the same inputs.
static void inherit(void *state, const void *previous)
{
    struct rules *rules = state;
    for (int i = 0; i < rules->count; i++) {
        struct rule *rule = &rules->items[i];
        const struct rule *old = find_rule(previous, rule->condition.settings->name);
        if (old && old->identity == rule->identity) {
            rule->latch = old->latch;
            rule->redefined = old->redefined;
        } else if (old) {
            rule->redefined = true;
        }
        run_timer(rule, rules->output);
    }
}

const struct analyzer rules_analyzer = {
    .options = {OPTION_TABLE(options)},
    .enabled = enabled,
    .describe = describe,
    .open = open_rules,
    .analyze = analyze,
    .interrupt = interrupt,
    .inherit = inherit,
};
