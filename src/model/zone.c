#include "model/zone.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

// The first column whose centre is not left of the side a-b, in the row whose centre is at v.
static int crossing(const double *a, const double *b, double v, int width)
{
    const double u = a[0] + (v - a[1]) * (b[0] - a[0]) / (b[1] - a[1]);
    // Neighbours may cut a shared side at different corners; the nudge keeps their rounding
    // errors from falling on either side of a centre that the side passes through.
    const int column = (int)ceil(u * width - 0.5 - 1e-7);
    return CLAMP(column, 0, width);
}

// Even-odd rule.
static void paint(const struct polygon *polygon, int width, double v, bool value, bool *row)
{
    int columns[POLYGON_MAX_POINTS];
    int count = 0;
    for (int i = 0; i < polygon->count; i++) {
        const double *a = polygon->items[i].items;
        const double *b = polygon->items[(i + 1) % polygon->count].items;
        if ((a[1] <= v) == (b[1] <= v)) {
            continue;
        }
        const int column = a[1] < b[1] ? crossing(a, b, v, width) : crossing(b, a, v, width);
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
