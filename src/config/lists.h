// The lists that the page can edit. These are the top-level lists of groups that require a `name`,
// and require no key that only the configuration file may set.
//
// Their items are handled as JSON, with the keys that were written and no defaults. A `lists`
// object has an array of items under the key of each list. It may have a `keys` object too, as
// config/page_keys.h describes it. Its other members are ignored.
#pragma once

#include "base/json.h"
#include "base/option.h"

// Returns a table's editable list by index, or NULL past the last.
const struct option_spec *lists_at(const struct option_table *table, int index);
// NULL if the key is not that of such a list.
const struct option_spec *lists_find(const struct option_table *table, const char *key);
// A new object with an empty array for each list.
json_t *lists_empty(const struct option_table *table);

// The first part of the paths of an item's values: "lines" in "lines.door.in".
const char *lists_value_group(const struct option_spec *list);
// "" if the item has no name.
const char *lists_item_name(const json_t *item);
// The place of the item with this name in an array, or -1.
int lists_item_index(const json_t *items, const char *name);

// Calls `visit` for a value, and then for each value within it that the option describes.
void lists_walk(const struct option_spec *option, json_t *value,
                void (*visit)(void *context, const struct option_spec *option, json_t *value),
                void *context);

// Whether only the configuration file may set the option, which is true of paths and secrets.
bool lists_is_protected(const struct option_spec *option);
// The first key within an item that the page may not set, or NULL.
const char *lists_find_protected(const struct option_spec *list, json_t *item);

// Writes the lists that have items as configuration text, with each item on a line of its own, and
// then any `keys`. Returns text to free(), or NULL if memory is short.
char *lists_to_text(const struct option_table *table, const json_t *lists);
