// Finds where one view lies in another, by the correlation of their outlines.
#pragma once

#include "analyzer/health/view.h"

// How the picture has moved: a point (u, v) of the reference, in cell heights from the centre, is
// now at (u + zoom u - turn v + x, v + turn u + zoom v + y). All zero is no movement.
struct pose {
    float x, y, turn, zoom;
};

// First `first`, then `second`.
struct pose pose_compose(struct pose first, struct pose second);
// How far the pose takes the corner that it moves most, in cell heights.
float pose_reach(struct pose pose, float aspect);

// Scores are correlations: near 1 for the same picture, and within 0.03 of 0 for unrelated ones.
struct match {
    struct pose pose;
    float score;
    float tiles[SCENE_TILES];   // each tile's score
    float weights[SCENE_TILES]; // how much outline the reference has in each, 0..1
};

// The best pose within a few cells of a guess. Unless that is clearly better, it is the guess.
struct match align_near(const struct scene_view *reference, const struct scene_view *current,
                        struct pose guess);
// The best of all turns, and of shifts up to a third of the picture. It takes milliseconds.
struct match align_search(const struct scene_view *reference, const struct scene_view *current);
