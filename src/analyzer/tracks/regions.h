// How much moves in the frame, or in a zone.
#pragma once

#include "model/motion.h"

struct region_size {
    int width, height; // of the plane that the rest is for
    int top, bottom;   // the zone has pixels from the one row to before the other
    int pixels;
};

// Fills the share and the tracks. `size` starts zeroed, and is kept from frame to frame.
void region_measure(const struct zone_shape *zone, struct region_size *size,
                    const struct motion *motion, double *values);
