// How much moves in the frame or in a zone, and the zones in which nothing is to.
#pragma once

#include "model/motion.h"
#include "model/schema.h"

struct region_size {
    int width, height; // of the plane that the rest is for
    int top, bottom;   // the zone has pixels from the one row to before the other
    int pixels;
};

// Fills the share and the tracks. `size` starts zeroed, and is kept from frame to frame.
void region_measure(const struct zone_shape *zone, struct region_size *size,
                    const struct motion *motion, double *values);

// The pixels of the reduced picture that lie in no zone with `ignore_motion`. It starts zeroed.
struct watched_pixels {
    int width, height;                              // of the plane that it is for
    uint8_t kept[MOTION_MAX_SIDE][MOTION_MAX_SIDE]; // 255 or 0
};

// Clears the mask in those zones.
void region_leave_out(struct watched_pixels *watched, const struct schema *schema,
                      struct motion *motion);
// After that, for a place in pixels.
bool region_is_watched(const struct watched_pixels *watched, float x, float y);
