// The user's rules: a threshold on any reported value, with a release level and delays.
#pragma once

#include "analyzer/analyzer.h"

enum { MAX_RULES = 256 };

struct rule_settings {
    char name[OPTION_NAME_SIZE];
    char value[SCHEMA_PATH_SIZE];
    double above, below, release; // NAN if not given
    double on_delay, off_delay;
    bool needs_light;
    bool totals;
};

struct rule_list {
    int count;
    struct rule_settings items[MAX_RULES];
};

// One item of the top-level list `rules`.
extern const struct option_spec rule_option;
extern const struct analyzer rules_analyzer;
