// Describes the lists of config/lists.h, so that the page can make a form for each.
#pragma once

#include "base/json.h"
#include "base/option.h"

// Returns a new array with a field for each list. A field has a `type`, and where they apply a
// `key`, `help`, `required`, `default`, `min`, `max`, `seconds`, `length` (of text, in bytes) and
// `choices`. A list has an `item`, which is a field, and a group has `fields`. Paths and secrets
// are left out.
json_t *forms_describe(const struct option_table *table);
// The same for each of config/page_keys.h, whose `key` is its path.
json_t *forms_describe_keys(const struct option_table *table);
