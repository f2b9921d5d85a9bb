// How much of a reference is still in the picture, and how sharp it is.
#pragma once

#include "analyzer/health/gradients.h"

// The share of the view's cells that have detail to judge by.
float similarity_texture(const struct gradients *view);

// The share of the reference's detail that is still there, at this pose: 1 for all of it, about 0
// for a blank or an unrelated picture. Lighting changes how steep the slopes are, but hardly which
// way they face, so it is the mean cosine between the two views' slopes.
float similarity_of(const struct gradients *reference, const struct gradients *current,
                    struct pose pose);

// The share of the reference's detail that is just as it was, light included. Chance gives less
// than 0.01, so it finds the last uncovered corner.
float similarity_remnant(const struct gradients *reference, const struct gradients *current);

// The fine detail that is left, as a share of what the coarse detail predicts: 1 when as sharp as
// the reference, 0 for none, NAN if too little of the picture can tell. `*_detail` are by tile.
float similarity_focus(const struct gradients *reference, const float *reference_detail,
                       const struct gradients *current, const float *current_detail);
