// Reads dials, rolling wheels and seven-segment displays as numbers.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/readings/settings.h"

extern const struct analyzer readings_analyzer;
