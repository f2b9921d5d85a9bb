// The units that Home Assistant knows. With one of them, a meter can go on its energy dashboard.
#pragma once

#include "analyzer/readings/settings.h"

// Each is NULL if there is none. They last as long as the settings.
struct reading_units {
    const char *unit, *device_class;
    const char *rate_unit, *rate_class; // of its rise in an hour, if that has a name of its own
};

// A unit that is not known is left as the user wrote it.
struct reading_units reading_units_find(const struct reading_settings *reading);
