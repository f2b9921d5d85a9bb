// Finds the pose that lays a reference over the current picture.
#pragma once

#include "analyzer/health/gradients.h"

enum { ALIGN_GUESSES = 3 };

// Improves a pose that is within a cell or so; further, on softer views.
struct pose align_refine(const struct gradients *reference, const struct gradients *current,
                         struct pose pose);

// Tries shifts of up to half the picture and every turn, and gives the likeliest poses, to within
// a cell or two. It wants softened views, and costs as much as dozens of refinements.
void align_search(const struct gradients *reference, const struct gradients *current,
                  struct pose guesses[ALIGN_GUESSES]);
