// The values that readings report: readings.NAME, and rates.NAME for a counter.
#pragma once

#include "analyzer/readings/settings.h"
#include "model/schema.h"

// Raised when a counter gets a value that is no rise. Its fields are below.
extern const struct event_type correction_event;
enum { CORRECTION_READING, CORRECTION_VALUE, CORRECTION_WAS };

// Also checks the zones and the dials that the readings name.
bool reading_fields_describe(const struct reading_list *readings, struct schema *schema,
                             struct option_problem *problem);
// These give the index of a value of the schema, or -1.
int reading_fields_value(const struct schema *schema, const char *name);
int reading_fields_rate(const struct schema *schema, const char *name);
