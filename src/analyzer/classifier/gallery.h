// What the page shows of a zone's classifier, and may change: its examples, and the patches that it
// was unsure of. These calls may wait for the disk.
#pragma once

#include "analyzer/classifier/review_queue.h"
#include "analyzer/classifier/settings.h"
#include "base/error.h"
#include "base/json.h"

// Answers one of the page's commands, each of which takes a `zone`:
//   examples  lists a page of each class's examples, starting at from[CLASS], and the doubts
//   relabel   moves the example `name` of `class` to the class `to`; or, with no `to`, deletes it
//   dismiss   forgets the `doubt`
//   teach     makes an example of `class` from the `doubt`
// Returns a new object, or NULL.
json_t *gallery_answer(const struct classifier_list *classifiers, struct review_queue *review_queue,
                       json_t *request, struct error *error);
