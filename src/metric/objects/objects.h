// One count for each thing in the picture.
#pragma once

#include "metric/objects/settings.h"

extern const struct option_table objects_options;
extern const struct metric objects_metric;
