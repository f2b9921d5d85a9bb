// Option tables in words: the keys of a group, and what each allows.
#pragma once

#include "base/option.h"
#include "base/text.h"

// Returns a table's key by index, counting those of its inline tables. NULL past the last.
const struct option_spec *describe_key(const struct option_table *table, int index);
// The option for a key, also within inline tables, or NULL.
const struct option_spec *describe_find(const struct option_table *table, const char *key);
// Writes advice for an unknown key: the most similar key, or where in `root` it belongs.
void describe_unknown_key(struct text *text, const struct option_table *table,
                          const struct option_table *root, const char *key);
// Writes which values an option allows, such as "a whole number from 1 to 8".
void describe_allowed(struct text *text, const struct option_spec *option);

// The choice that decides which of the table's variants apply, or NULL.
const struct option_spec *describe_selector(const struct option_table *table);
bool describe_applies(const struct option_table *table, const struct option_spec *option,
                      const void *settings);
