// Gives each zone that has a classifier its class, and counts the zones of each class. Its
// resources are a `struct classifiers`.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/classifier/settings.h"

extern const struct analyzer classes_analyzer;
