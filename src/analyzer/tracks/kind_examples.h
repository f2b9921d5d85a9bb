// The crossings whose kinds have been taught, and their file: docs/development/stored-formats.md.
#pragma once

#include "analyzer/tracks/kinds.h"
#include "model/learner.h"

#define KIND_EXAMPLES_FILE "kinds.json"

// Fits a zeroed model to a file. One that is absent has no examples, and so has the path "".
bool kind_examples_load(const char *path, struct kind_model *model, struct error *error);

// For `teach --event`.
extern const struct learner kind_learner;
