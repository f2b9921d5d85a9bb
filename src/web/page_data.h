// What the live page reads. The page is built into the same binary, so these formats are private.
// Both functions return a new object.
#pragma once

#include "base/json.h"
#include "report/latest.h"

// What only a reload changes: the name, the setup and the values.
json_t *page_data_schema(const struct service_context *context, bool editable);
// Needs the lock of `latest`. The answers, one zone's values, and their history from row `since`.
json_t *page_data_update(const struct latest *latest, int zone, uint64_t since);
