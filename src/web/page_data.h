// What the live page reads. The page is built into the same binary, so these formats are private.
#pragma once

#include "base/text.h"
#include "report/latest.h"

// The most text that either function makes for this schema.
size_t page_data_capacity(const struct schema *schema);
// What only a reload changes: the name, zones, values and states. `id` tells a page when it has.
void page_data_schema(struct text *text, const struct sink_context *context, double id);
// Needs the lock of `latest`. The states, one zone's values, and their history from row `since`.
void page_data_update(struct text *text, const struct latest *latest, double id, int zone,
                      uint64_t since);
