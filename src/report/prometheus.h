// Prometheus's text format, with names from the field tables.
#pragma once

#include "base/text.h"
#include "report/latest.h"

// The most text that prometheus_write() makes for this schema.
size_t prometheus_capacity(const struct schema *schema);
// Needs the lock of `latest`. A value or state that is null has no sample.
void prometheus_write(struct text *text, const struct latest *latest);
