// The outline of a zone, in 0..1 coordinates of the frame.
#pragma once

#include <stdbool.h>

enum {
    MAX_ZONES = 256,
    POLYGON_MAX_POINTS = 64,
    ZONE_MAX_EXCLUSIONS = 8,
};

struct vertex {
    int count;
    double items[2]; // x, y
};

struct polygon {
    int count;
    struct vertex items[POLYGON_MAX_POINTS];
};

struct polygon_list {
    int count;
    struct polygon items[ZONE_MAX_EXCLUSIONS];
};

struct zone_shape {
    struct polygon polygon; // no points: the whole frame
    struct polygon_list exclude;
};

// Sets inside[x] for each pixel of row y whose centre the zone holds. A centre on a border that
// two polygons share belongs to exactly one of them.
void zone_fill_row(const struct zone_shape *zone, int width, int height, int y, bool *inside);
// The least and the greatest x of its corners, or for axis 1 their y.
void zone_extent(const struct zone_shape *zone, int axis, double *low, double *high);
// For a point in 0..1 coordinates.
bool zone_contains(const struct zone_shape *zone, double u, double v);
