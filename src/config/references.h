// References between the items of config/lists.h, as their option tables declare them. Each
// function works on the references from one item, the `referrer`, to the items of one list.
#pragma once

#include "base/json.h"
#include "base/option.h"

struct references {
    const struct option_spec *referrer_list;
    json_t *referrer;
    const struct option_spec *target_list;
    const json_t *targets; // the items of that list
};

// Returns a new array of the names of the targets that it refers to, by name, path or pattern.
json_t *references_names(const struct references *references);
// Rewrites each reference that spells out the old name.
void references_rename(const struct references *references, const char *name, const char *new_name);

// Whether one of its patterns selects this name.
bool references_select(const struct references *references, const char *name);
// Adds `name` to each list of patterns that selects `model`.
void references_select_like(const struct references *references, const char *model,
                            const char *name);
// Removes the patterns that select `name` and no other target.
void references_deselect(const struct references *references, const char *name);
