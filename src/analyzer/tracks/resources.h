// What the tracks analyzer loads once and keeps from one input to the next: the kinds that it has
// been taught, and the running detector.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/detector/detector.h"
#include "analyzer/tracks/kinds.h"

struct tracks_resources {
    struct kind_model taught;
    struct label_list labels;
    struct detector *detector; // or NULL
};

// Returns a struct tracks_resources, or NULL on failure.
void *tracks_load(const struct analyzer_context *context, struct error *error);
void tracks_unload(void *loaded);
