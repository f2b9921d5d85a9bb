#include "model/zone.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

// Where a side crosses the line across the frame at v, or NAN.
static double side_crossing(const struct polygon *polygon, int side, double v)
{
    const double *from = polygon->items[side].items;
    const double *to = polygon->items[(side + 1) % polygon->count].items;
    // It is always worked out from the top, so that two zones agree on a side that they share.
    const double *top = to;
    const double *bottom = from;
    if (from[1] < to[1]) {
        top = from;
        bottom = to;
    }
    if (v < top[1] || v >= bottom[1]) {
        return NAN;
    }
    return top[0] + (v - top[1]) * (bottom[0] - top[0]) / (bottom[1] - top[1]);
}

// The first column whose centre is not left of u.
static int column_from(double u, int width)
{
    // Neighbouring zones may divide a shared side at different corners, and so round differently.
    // The small offset keeps them from disagreeing about a pixel centre that the side passes
    // through.
    const int column = (int)ceil(u * width - 0.5 - 1e-7);
    return CLAMP(column, 0, width);
}

// Even-odd rule.
static void paint(const struct polygon *polygon, int width, double v, bool value, bool *row)
{
    int columns[POLYGON_MAX_POINTS];
    int count = 0;
    for (int i = 0; i < polygon->count; i++) {
        const double u = side_crossing(polygon, i, v);
        if (isnan(u)) {
            continue;
        }
        const int column = column_from(u, width);
        int place = count++;
        for (; place > 0 && columns[place - 1] > column; place--) {
            columns[place] = columns[place - 1];
        }
        columns[place] = column;
    }
    for (int i = 0; i + 1 < count; i += 2) {
        memset(row + columns[i], value, columns[i + 1] - columns[i]);
    }
}

void zone_fill_row(const struct zone_shape *zone, int width, int height, int y, bool *inside)
{
    const double v = (y + 0.5) / height;
    memset(inside, zone->polygon.count == 0, width);
    paint(&zone->polygon, width, v, true, inside);
    for (int i = 0; i < zone->exclude.count; i++) {
        paint(&zone->exclude.items[i], width, v, false, inside);
    }
}

void zone_extent(const struct zone_shape *zone, int axis, double *low, double *high)
{
    *low = zone->polygon.count ? 1 : 0;
    *high = 1 - *low;
    for (int i = 0; i < zone->polygon.count; i++) {
        *low = MIN(*low, zone->polygon.items[i].items[axis]);
        *high = MAX(*high, zone->polygon.items[i].items[axis]);
    }
}

static bool surrounds(const struct polygon *polygon, double u, double v)
{
    bool inside = false;
    for (int i = 0; i < polygon->count; i++) {
        if (side_crossing(polygon, i, v) <= u) {
            inside = !inside;
        }
    }
    return inside;
}

bool zone_contains(const struct zone_shape *zone, double u, double v)
{
    for (int i = 0; i < zone->exclude.count; i++) {
        if (surrounds(&zone->exclude.items[i], u, v)) {
            return false;
        }
    }
    return zone->polygon.count == 0 || surrounds(&zone->polygon, u, v);
}
