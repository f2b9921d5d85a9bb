#include "analyzer/analyzer.h"

#include "analyzer/health/health.h"
#include "metric/health/health.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(FAULT_COUNT + MAX_RULES <= MAX_STATES, "a report holds every state");

struct analyzers {
    struct health *health; // NULL if it is not enabled
    struct rule rules[MAX_RULES];
    int rule_count;
};

static bool check_name(const struct rule_list *rules, int index, struct option_problem *problem)
{
    const char *name = rules->items[index].name;
    char key[sizeof problem->key];
    snprintf(key, sizeof key, "rules.[%d].name", index);
    for (int i = 0; i < FAULT_COUNT; i++) {
        if (strcmp(name, fault_names[i]) == 0) {
            return option_refuse(problem, key, "\"%s\" is a health state; choose another name",
                                 name);
        }
    }
    for (int i = 0; i < index; i++) {
        if (strcmp(name, rules->items[i].name) == 0) {
            return option_refuse(problem, key, "two rules are named \"%s\"; rename one", name);
        }
    }
    return true;
}

bool analyzers_describe(const struct analyzer_settings *settings, struct schema *schema,
                        struct option_problem *problem)
{
    schema->state_count = 0;
    for (int i = 0; settings->health->common.enabled && i < FAULT_COUNT; i++) {
        schema->states[schema->state_count++] = (struct schema_state){fault_names[i], true};
    }
    for (int i = 0; i < settings->rules->count; i++) {
        const struct rule_settings *rule = &settings->rules->items[i];
        char key[sizeof problem->key];
        snprintf(key, sizeof key, "rules.[%d].value", i);
        if (!check_name(settings->rules, i, problem) ||
            !rule_check_value(rule, schema, key, problem)) {
            return false;
        }
        schema->states[schema->state_count++] = (struct schema_state){rule->name, false};
    }
    return true;
}

struct analyzers *analyzers_open(const struct analyzer_settings *settings,
                                 const struct schema *schema, const char *state_folder,
                                 struct error *error)
{
    const bool watches_health = settings->health->common.enabled;
    struct analyzers *analyzers = calloc(1, sizeof *analyzers);
    if (analyzers && watches_health) {
        analyzers->health = health_open(settings->health, schema, state_folder);
    }
    if (!analyzers || (watches_health && !analyzers->health)) {
        analyzers_close(analyzers);
        error_set(error, EX_OSERR, "out of memory for the states");
        return NULL;
    }
    analyzers->rule_count = settings->rules->count;
    for (int i = 0; i < analyzers->rule_count; i++) {
        rule_start(&analyzers->rules[i], &settings->rules->items[i], schema);
    }
    return analyzers;
}

void analyzers_close(struct analyzers *analyzers)
{
    if (analyzers) {
        free(analyzers->health);
        free(analyzers);
    }
}

void analyzers_frame(struct analyzers *analyzers, struct report *report)
{
    // Health goes first: rules may read its values.
    const enum sight sight =
        analyzers->health ? health_judge(analyzers->health, report) : SIGHT_CLEAR;
    enum state *states = report->states + (analyzers->health ? FAULT_COUNT : 0);
    for (int i = 0; i < analyzers->rule_count; i++) {
        states[i] = rule_judge(&analyzers->rules[i], report, sight);
    }
}

void analyzers_interrupt(struct analyzers *analyzers)
{
    if (analyzers->health) {
        health_interrupt(analyzers->health);
    }
    for (int i = 0; i < analyzers->rule_count; i++) {
        analyzers->rules[i].latch = LATCH_UNKNOWN;
    }
}

void analyzers_relearn(struct analyzers *analyzers)
{
    if (analyzers->health) {
        health_relearn(analyzers->health);
    }
}

void analyzers_inherit(struct analyzers *analyzers, const struct analyzers *previous)
{
    if (analyzers->health && previous->health) {
        health_inherit(analyzers->health, previous->health);
    }
    for (int i = 0; i < analyzers->rule_count; i++) {
        for (int j = 0; j < previous->rule_count; j++) {
            rule_inherit(&analyzers->rules[i], &previous->rules[j]);
        }
    }
}
