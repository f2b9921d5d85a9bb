// Gives each rule its state, once its condition has lasted.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/rules/settings.h"

extern const struct analyzer rules_analyzer;
