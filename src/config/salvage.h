// Finds the items that can still be read in a damaged copy of what lists_to_text() wrote.
#pragma once

#include "base/json.h"
#include "base/option.h"

// Returns a new `lists` object, as config/lists.h describes it. Each item is valid by itself, but
// may refer to one that is lost. The names of lost items, where they can be read, are appended to
// `lost`.
json_t *salvage_lists(const struct option_table *table, const char *bytes, size_t size,
                      json_t *lost);
