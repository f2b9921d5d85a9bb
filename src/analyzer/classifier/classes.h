// Gives each zone that has a classifier its class, and counts the zones of each class.
#pragma once

#include "analyzer/analyzer.h"

extern const struct analyzer classes_analyzer;
