// A rule turns a value, a zone's class or other states into a state.
#pragma once

#include "analyzer/rules/schedule.h"
#include "base/option.h"

enum { MAX_RULES = 256, RULE_MAX_STATES = 32 };

struct state_names {
    int count;
    char items[RULE_MAX_STATES][OPTION_NAME_SIZE];
};

struct span_texts {
    int count;
    char items[SCHEDULE_MAX_SPANS][OPTION_NAME_SIZE];
};

// A rule sets the keys of just one kind of condition (value, class or states), or only a schedule.
struct rule_settings {
    char name[OPTION_NAME_SIZE];
    char title[OPTION_TITLE_SIZE];

    char value[OPTION_TEXT_SIZE];
    struct option_level above, below;
    double release; // NAN if not given

    char zone[OPTION_NAME_SIZE], is[OPTION_NAME_SIZE];

    struct state_names all, any, none;

    struct span_texts during;
    double on_delay, off_delay;
    bool needs_light;
    bool totals;
};

struct rule_list {
    int count;
    struct rule_settings items[MAX_RULES];
};

extern const struct option_spec rule_option;

// Reads the rule's `during`. The schedule has no span if the rule has none.
bool rule_read_schedule(const struct rule_settings *rule, struct schedule *schedule,
                        struct option_problem *problem);
