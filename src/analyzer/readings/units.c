#include "analyzer/readings/units.h"

#include "base/util.h"

#include <string.h>

// A volume's class depends on what flows.
static const char VOLUME[] = "volume";

// Home Assistant refuses a total whose class is one of measurements, and the reverse.
static const struct known_unit {
    const char *also_written; // or NULL
    bool is_of_counters;
    struct reading_units units;
} known_units[] = {
    {"m3", true, {"m³", VOLUME, "m³/h", "volume_flow_rate"}},
    {"ft3", true, {"ft³", VOLUME, NULL, NULL}},
    {"l", true, {"L", VOLUME, NULL, NULL}},
    {NULL, true, {"gal", VOLUME, NULL, NULL}},
    {"ccf", true, {"CCF", VOLUME, NULL, NULL}},
    {"wh", true, {"Wh", "energy", "W", "power"}},
    {"kwh", true, {"kWh", "energy", "kW", "power"}},
    {NULL, true, {"MWh", "energy", "MW", "power"}},
    {NULL, true, {"MJ", "energy", NULL, NULL}},
    {"gj", true, {"GJ", "energy", NULL, NULL}},
    {"bar", false, {"bar", "pressure", NULL, NULL}},
    {"mbar", false, {"mbar", "pressure", NULL, NULL}},
    {"psi", false, {"psi", "pressure", NULL, NULL}},
    {"kpa", false, {"kPa", "pressure", NULL, NULL}},
    {"hpa", false, {"hPa", "pressure", NULL, NULL}},
    {NULL, false, {"°C", "temperature", NULL, NULL}},
    {NULL, false, {"°F", "temperature", NULL, NULL}},
    {NULL, false, {"V", "voltage", NULL, NULL}},
    {NULL, false, {"A", "current", NULL, NULL}},
    {NULL, false, {"W", "power", NULL, NULL}},
    {"kw", false, {"kW", "power", NULL, NULL}},
};

static bool is_written_as(const struct known_unit *known, const char *text)
{
    return strcmp(text, known->units.unit) == 0 ||
           (known->also_written && strcasecmp(text, known->also_written) == 0);
}

static const char *medium_of(const struct reading_settings *reading)
{
    const bool is_named_gas = strcasestr(reading->name, "gas") || strcasestr(reading->title, "gas");
    if (reading->medium == MEDIUM_GAS || (reading->medium == MEDIUM_UNSET && is_named_gas)) {
        return "gas";
    }
    return "water";
}

struct reading_units reading_units_find(const struct reading_settings *reading)
{
    if (!reading->unit[0]) {
        return (struct reading_units){0};
    }
    for (size_t i = 0; i < COUNT_OF(known_units); i++) {
        const struct known_unit *known = &known_units[i];
        if (known->is_of_counters == reading_is_counter(reading) &&
            is_written_as(known, reading->unit)) {
            struct reading_units units = known->units;
            if (units.device_class == VOLUME) {
                units.device_class = medium_of(reading);
            }
            return units;
        }
    }
    return (struct reading_units){.unit = reading->unit};
}
