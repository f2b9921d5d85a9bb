// An action runs a command of the user's for some of the events.
#pragma once

#include "base/option.h"
#include "model/schema.h"

enum { MAX_ACTIONS = 16, ACTION_MAX_TRIGGERS = 32, ACTION_MAX_WORDS = 32 };

// Each is the name of a state, a line or a zone. After a dot it may have a direction or a class.
struct action_triggers {
    int count;
    char items[ACTION_MAX_TRIGGERS][2 * OPTION_NAME_SIZE];
};

struct action_words {
    int count;
    char items[ACTION_MAX_WORDS][OPTION_PATH_SIZE];
};

struct action_settings {
    char name[OPTION_NAME_SIZE];
    struct action_triggers on;
    struct action_words command;
    bool picture;
    double timeout; // seconds
};

struct action_list {
    int count;
    struct action_settings items[MAX_ACTIONS];
};

extern const struct option_spec action_option;

// Refuses an action that names what the schema lacks, with a key such as "actions.[0].on.[1]".
bool actions_check(const struct action_list *list, const struct schema *schema,
                   struct option_problem *problem);
bool actions_want_pictures(const struct action_list *list);
// Whether an action runs when one of the schema's values has become this.
bool action_is_triggered(const struct action_settings *action, const struct schema_value *value,
                         double number);
