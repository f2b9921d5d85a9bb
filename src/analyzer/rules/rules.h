// Gives each rule its state, once its condition has lasted.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/rules/settings.h"

struct rules_settings {
    struct rule_list rules;
};

extern const struct analyzer rules_analyzer;
