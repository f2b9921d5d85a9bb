// Image registration: finds how one view has moved against another, by correlating their outlines.
#pragma once

#include "analyzer/health/view.h"

// How the picture has moved: a point (u, v) of the reference, in cell heights from the centre, is
// now at (u + zoom u - turn v + x, v + turn u + zoom v + y). All zero is no movement.
struct pose {
    float x, y, turn, zoom;
};

// The pose that results from applying `first` and then `second`.
struct pose pose_compose(struct pose first, struct pose second);
// The largest distance by which the pose moves a corner of the picture, in cell heights.
float pose_reach(struct pose pose, float aspect);

// Scores are correlations: near 1 for the same picture, and within 0.03 of 0 for unrelated ones.
struct match {
    struct pose pose;
    float score;
    float tiles[SCENE_TILES];   // each tile's score
    float weights[SCENE_TILES]; // how much outline the reference has in each, 0..1
};

// Finds the best pose within a few cells of a guess. A pose more than one cell from the guess must
// score clearly better, or the guess is kept.
struct match align_near(const struct scene_view *reference, const struct scene_view *current,
                        struct pose guess);
// Tries every rotation, a few zooms, and shifts up to a third of the picture. It takes
// milliseconds.
struct match align_search(const struct scene_view *reference, const struct scene_view *current);
