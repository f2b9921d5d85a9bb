// How the motion metric lays out its planes, for the host and the kernels alike.
#pragma once

enum {
    MOTION_VECTOR = 16, // pixels in a job
    MOTION_BAND = 8,    // rows for a work-group
    MOTION_SAMPLES = 16,
    // Rows of zeros above and below each plane. A vector of zeros ends each row, so that a
    // neighbourhood may hang over any border.
    MOTION_BORDER = 4,
};

// The planes of one buffer, in order. The host reads those before PLANE_MARKS.
enum motion_plane {
    PLANE_PICTURE,
    PLANE_BACKGROUND,
    PLANE_MARGINS,
    PLANE_MASK,
    PLANE_MARKS, // the mask before it is cleaned
    PLANE_SPARE,
    PLANE_SAMPLES,
    PLANE_COUNT = PLANE_SAMPLES + MOTION_SAMPLES,
};
