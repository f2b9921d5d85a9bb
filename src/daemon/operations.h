// The page's operations on a setup. Each is a JSON object with an `op`, a `list` and, except for
// `add`, the `name` of an item. If it has `seen`, the item must still be equal to that.
//
//   add       item: appends it
//   copy      item: appends it, and patterns that select the named item then select it too
//   change    item: takes the named item's place. If its name differs, that is a rename as well.
//   rename    to: gives the item a new name, here and in all that refers to it
//   reverse   swaps the item's `from` and `to`
//   delete    removes the item, and all that cannot do without it
//   deselect  takes the item out of the patterns in the list `from`, and removes all that cannot do
//             without that. This is how a zone leaves its classifier.
//
// The operation `set` has no list. It gives the `key` with a path such as "motion.absorb" a
// `value`, or returns it to its default if that is null.
#pragma once

#include "daemon/edit.h"
#include "daemon/setup.h"

// Applies an array of operations and checks the result. After a failure the setup is left partly
// changed. Fills in the changes of `edit`, and appends to `removed` the other items that had to be
// deleted, as setup_prune() does.
bool operations_apply(struct setup *setup, const json_t *operations, struct edit *edit,
                      json_t *removed, struct error *error);
