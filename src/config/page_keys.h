// The single keys that the page may set, such as `motion.absorb`: those of a top-level group that
// are marked `on_page`. A `keys` object has their values under such paths.
#pragma once

#include "base/option.h"
#include "config/document.h"

struct page_key {
    const struct option_spec *group, *option;
    char path[2 * OPTION_NAME_SIZE];
};

// Finds one of a table's page keys by index. Returns false past the last.
bool page_keys_at(const struct option_table *table, int index, struct page_key *key);
bool page_keys_find(const struct option_table *table, const char *path, struct page_key *key);

// Returns a new `keys` object with the page keys that a document sets.
json_t *page_keys_of(const struct option_table *table, const struct document *document);
// The first member of a top-level setting that the page may not set, or NULL. If the page may set
// nothing in it, that is the setting itself.
const config_setting_t *page_keys_find_protected(const struct option_table *table,
                                                 const config_setting_t *group);
// Refuses a value that the configuration could not give this key.
bool page_keys_check(const struct page_key *key, json_t *value, struct error *error);
// Returns a new object with an object for each group, as the configuration nests them.
json_t *page_keys_by_group(const struct option_table *table, const json_t *keys);
