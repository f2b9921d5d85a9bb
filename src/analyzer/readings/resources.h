// What the readings load once and keep from one input to the next: their networks, what they have
// been taught, and the record of their counters.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/readings/network.h"
#include "analyzer/readings/pointer_model.h"
#include "analyzer/readings/settings.h"
#include "analyzer/readings/taught_files.h"

struct readings_resources {
    struct arena arena;
    struct network *networks[READING_SEGMENTS + 1]; // for each type that is used
    struct pointer_model *pointers[MAX_READINGS];   // for each dial
    struct told_value told[MAX_READINGS];
    struct store_file *record; // of the counters, or NULL
};

// Returns a struct readings_resources, or NULL on failure.
void *readings_load(const struct analyzer_context *context, struct error *error);
void readings_unload(void *loaded);
