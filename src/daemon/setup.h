// A camera's setup: its lists of named items, such as its zones, from the configuration file and
// from the page together. One thread at a time may use it.
#pragma once

#include "base/option.h"
#include "config/document.h"

struct setup {
    // As config/lists.h describes them. Each list starts with the configuration file's items, which
    // the page cannot change, and `fixed` says how many those are under the list's key.
    json_t *lists, *fixed;
    // As config/page_keys.h describes them: the page's, and the configuration file's. No key is in
    // both.
    json_t *keys, *fixed_keys;
    struct document rest; // the camera's other settings, which decide what the items may refer to
};

// Treats all of the document's items as the configuration file's, and starts with no keys. The
// document's path and its overrides must outlive the setup. Both functions return NULL if memory is
// short.
struct setup *setup_from_document(const struct document *document);
struct setup *setup_copy(const struct setup *setup);
// Accepts NULL.
void setup_free(struct setup *setup);

// Returns the setup's own array, not a copy.
json_t *setup_items(const struct setup *setup, const struct option_spec *list);
int setup_fixed_count(const struct setup *setup, const struct option_spec *list);
// Returns a new `lists` object with only the page's items and keys.
json_t *setup_own_lists(const struct setup *setup);

// Checks the items as the configuration's would be checked.
bool setup_check(const struct setup *setup, struct error *error);
// Removes each of the page's items that the check refuses, such as a rule on a zone that is gone,
// and appends its `list` and `name` to `removed`. Fails if the check refuses anything else.
bool setup_prune(struct setup *setup, json_t *removed, struct error *error);

// Returns a new object for the page: each list, `fixed`, `keys`, `fixed_keys`, `export` (all the
// lists as configuration text) and `uses`, in which uses.rules.NAME.zones is the names of the zones
// that a rule refers to.
json_t *setup_describe(const struct setup *setup);
