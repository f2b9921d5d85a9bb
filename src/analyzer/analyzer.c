#include "analyzer/analyzer.h"

#include "analyzer/health/health.h"
#include "metric/health/health.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(FAULT_COUNT + MAX_RULES <= MAX_STATES, "a report holds every state");

struct judge {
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

bool judge_describe(const struct judge_settings *settings, struct schema *schema,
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

struct judge *judge_open(const struct judge_settings *settings, const struct schema *schema,
                         const char *state_folder, struct error *error)
{
    const bool watches_health = settings->health->common.enabled;
    struct judge *judge = calloc(1, sizeof *judge);
    if (judge && watches_health) {
        judge->health = health_open(settings->health, schema, state_folder);
    }
    if (!judge || (watches_health && !judge->health)) {
        judge_close(judge);
        error_set(error, EX_OSERR, "out of memory for the states");
        return NULL;
    }
    judge->rule_count = settings->rules->count;
    for (int i = 0; i < judge->rule_count; i++) {
        rule_start(&judge->rules[i], &settings->rules->items[i], schema);
    }
    return judge;
}

void judge_close(struct judge *judge)
{
    if (judge) {
        free(judge->health);
        free(judge);
    }
}

void judge_frame(struct judge *judge, struct report *report)
{
    // Health goes first: rules may read its values.
    const enum sight sight = judge->health ? health_judge(judge->health, report) : SIGHT_CLEAR;
    enum state *states = report->states + (judge->health ? FAULT_COUNT : 0);
    for (int i = 0; i < judge->rule_count; i++) {
        states[i] = rule_judge(&judge->rules[i], report, sight);
    }
}

void judge_interrupt(struct judge *judge)
{
    if (judge->health) {
        health_interrupt(judge->health);
    }
    for (int i = 0; i < judge->rule_count; i++) {
        judge->rules[i].latch = LATCH_UNKNOWN;
    }
}

void judge_relearn(struct judge *judge)
{
    if (judge->health) {
        health_relearn(judge->health);
    }
}

void judge_inherit(struct judge *judge, const struct judge *previous)
{
    if (judge->health && previous->health) {
        health_inherit(judge->health, previous->health);
    }
    for (int i = 0; i < judge->rule_count; i++) {
        for (int j = 0; j < previous->rule_count; j++) {
            rule_inherit(&judge->rules[i], &previous->rules[j]);
        }
    }
}
