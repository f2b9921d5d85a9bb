// The models of a camera's classifiers. They outlast its analyzers, which start again with each
// input. Any thread may use them.
#pragma once

#include "analyzer/classifier/model.h"
#include "analyzer/classifier/review_queue.h"

struct classifiers;

// Reads the examples and fits each model. If it `follows`, a thread of its own fits a model again
// whenever its examples change.
struct classifiers *classifiers_open(const struct classifier_list *settings, bool follows,
                                     struct error *error);
// Takes NULL. It does not wait for a stalled disk.
void classifiers_close(struct classifiers *classifiers);

// Where uncertain patches are kept for the user to label. Set it before the first frame, or none
// is.
void classifiers_set_review_queue(struct classifiers *classifiers,
                                  struct review_queue *review_queue);
struct review_queue *classifiers_review_queue(const struct classifiers *classifiers);

// How often a classifier's model has been replaced.
unsigned classifiers_refits(struct classifiers *classifiers, int classifier);
// It never waits for a fit.
struct verdict classifiers_judge(struct classifiers *classifiers, int classifier,
                                 const struct zone_patch *patch);
