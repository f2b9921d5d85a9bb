// A group of counters that belongs to something with a name, such as "lines.door". An analyzer's
// counters start at zero when it is opened; the daemon adds what was counted before.
#pragma once

#include "model/report.h"

void counters_describe(struct schema *schema, const char *kind, const char *name,
                       const struct field *fields, int count);
// The index of the group's first value, or -1.
int counters_find(const struct schema *schema, const char *kind, const char *name,
                  const struct field *fields);
void counters_report(struct report *report, int first, const double *values, int count);
