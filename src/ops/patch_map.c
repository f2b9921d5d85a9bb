#include "ops/patch_map.h"

#include "base/util.h"
#include "model/ellipse.h"

#include <limits.h>
#include <math.h>
#include <string.h>

// A box along one of the zone's sides replaces the upright one only if it is this much smaller, so
// that a small edit of the zone does not turn its patch.
static const double TURNED_BOX_SHARE = 0.7;

// Slightly above 1, to break a tie between two corners in favour of the higher one.
static const double VERTICAL_WEIGHT = 1.000001;
// In patch pixels: how far a pixel's outermost samples lie from its sides.
static const double SAMPLE_INSET = 0.125;

// In 0..1 coordinates of the frame.
struct quadrilateral {
    double corners[4][2];
};

// Positive if the way from a through b to c turns clockwise on the picture.
static double turn(const double *a, const double *b, const double *c)
{
    return (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]);
}

static bool is_convex_quadrilateral(const struct polygon *polygon)
{
    const struct vertex *points = polygon->items;
    if (polygon->count != 4) {
        return false;
    }
    int clockwise = 0;
    for (int i = 0; i < 4; i++) {
        if (turn(points[i].items, points[(i + 1) % 4].items, points[(i + 2) % 4].items) > 0) {
            clockwise++;
        }
    }
    return clockwise == 0 || clockwise == 4;
}

// The smallest box at this angle around the polygon. Returns its area.
static double box_around(const struct polygon *polygon, double angle, struct quadrilateral *box)
{
    const double axes[2][2] = {{cos(angle), sin(angle)}, {-sin(angle), cos(angle)}};
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int i = 0; i < 2 * polygon->count; i++) {
        const double *point = polygon->items[i / 2].items;
        const double place = point[0] * axes[i % 2][0] + point[1] * axes[i % 2][1];
        low[i % 2] = fmin(low[i % 2], place);
        high[i % 2] = fmax(high[i % 2], place);
    }
    const double ends[4][2] = {
        {low[0], low[1]}, {high[0], low[1]}, {high[0], high[1]}, {low[0], high[1]}};
    for (int i = 0; i < 4; i++) {
        const double along = ends[i][0];
        const double across = ends[i][1];
        box->corners[i][0] = along * axes[0][0] + across * axes[1][0];
        box->corners[i][1] = along * axes[0][1] + across * axes[1][1];
    }
    return (high[0] - low[0]) * (high[1] - low[1]);
}

static struct quadrilateral enclose(const struct polygon *polygon)
{
    struct quadrilateral best = {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
    if (is_convex_quadrilateral(polygon)) {
        for (int i = 0; i < 8; i++) {
            best.corners[i / 2][i % 2] = polygon->items[i / 2].items[i % 2];
        }
        return best;
    }
    if (polygon->count == 0) {
        return best;
    }
    double least = TURNED_BOX_SHARE * box_around(polygon, 0, &best);
    for (int i = 0; i < polygon->count; i++) {
        const double *a = polygon->items[i].items;
        const double *b = polygon->items[(i + 1) % polygon->count].items;
        struct quadrilateral box;
        const double area = box_around(polygon, atan2(b[1] - a[1], b[0] - a[0]), &box);
        if (area < least) {
            least = area;
            best = box;
        }
    }
    return best;
}

// So that alike zones have alike patches, in whatever order their corners were written.
static struct quadrilateral clockwise_from_top_left(const struct quadrilateral *given)
{
    const double(*corners)[2] = given->corners;
    const int step = turn(corners[0], corners[1], corners[2]) > 0 ? 1 : 3;
    int first = 0;
    for (int i = 1; i < 4; i++) {
        // Of two that are equally far from the frame's top left, the higher comes first.
        const double further = corners[i][0] - corners[first][0] +
                               VERTICAL_WEIGHT * (corners[i][1] - corners[first][1]);
        if (further < 0) {
            first = i;
        }
    }
    struct quadrilateral ordered;
    for (int i = 0; i < 8; i++) {
        ordered.corners[i / 2][i % 2] = corners[(first + step * (i / 2)) % 4][i % 2];
    }
    return ordered;
}

// Tries the pixel near each of its corners, where its outermost samples lie.
static bool holds_pixel(const struct zone_shape *zone, const struct quadrilateral *span,
                        const struct patch_spec *spec, int pixel)
{
    const int column = pixel % spec->width;
    const int row = pixel / spec->width;
    const double(*corners)[2] = span->corners;
    const double offsets[2] = {SAMPLE_INSET, 1 - SAMPLE_INSET};
    for (int i = 0; i < 4; i++) {
        const double u = (column + offsets[i % 2]) / spec->width;
        const double v = (row + offsets[i / 2]) / spec->height;
        double point[2];
        for (int axis = 0; axis < 2; axis++) {
            point[axis] = (1 - v) * ((1 - u) * corners[0][axis] + u * corners[1][axis]) +
                          v * ((1 - u) * corners[3][axis] + u * corners[2][axis]);
        }
        if (!zone_contains(zone, point[0], point[1])) {
            return false;
        }
    }
    return true;
}

// A pixel that the zone holds is its own source. Of two that are equally near, the first is taken.
// If the zone holds none, the answer is the pixel itself.
static int nearest_held(const bool *held, const struct patch_spec *spec, int pixel)
{
    if (held[pixel]) {
        return pixel;
    }
    int nearest = pixel;
    int least = INT_MAX;
    for (int row = 0; row < spec->height; row++) {
        const int down = row - pixel / spec->width;
        for (int column = 0; column < spec->width && down * down < least; column++) {
            const int across = column - pixel % spec->width;
            const int other = row * spec->width + column;
            if (held[other] && across * across + down * down < least) {
                least = across * across + down * down;
                nearest = other;
            }
        }
    }
    return nearest;
}

static struct quadrilateral around_circle(const struct patch_spec *spec, int frame_width,
                                          int frame_height)
{
    const struct ellipse ellipse =
        ellipse_fit(spec->centre, spec->corners, frame_width, frame_height);
    const double reach = spec->reach;
    const double square[4][2] = {
        {-reach, -reach}, {reach, -reach}, {reach, reach}, {-reach, reach}};
    struct quadrilateral span;
    for (int i = 0; i < 4; i++) {
        ellipse_to_frame(&ellipse, square[i], span.corners[i]);
    }
    return span;
}

static struct quadrilateral find_span(const struct patch_spec *spec, const struct zone_shape *zone,
                                      int frame_width, int frame_height)
{
    if (spec->reach > 0) {
        return around_circle(spec, frame_width, frame_height);
    }
    if (zone) {
        const struct quadrilateral around = enclose(&zone->polygon);
        return clockwise_from_top_left(&around);
    }
    struct quadrilateral given;
    memcpy(given.corners, spec->corners, sizeof given.corners);
    return given;
}

void patch_map_make(struct patch_map *map, const struct patch_spec *spec,
                    const struct zone_shape *zone, int frame_width, int frame_height)
{
    const struct quadrilateral span = find_span(spec, zone, frame_width, frame_height);
    for (int i = 0; i < 4; i++) {
        map->corners[i][0] = (int32_t)lround(span.corners[i][0] * frame_width * PATCH_PIXEL_PARTS);
        map->corners[i][1] = (int32_t)lround(span.corners[i][1] * frame_height * PATCH_PIXEL_PARTS);
    }
    const int pixels = spec->width * spec->height;
    bool held[PATCH_MAX_SIDE * PATCH_MAX_SIDE] = {0};
    for (int i = 0; i < pixels; i++) {
        held[i] = !zone || holds_pixel(zone, &span, spec, i);
    }
    for (int i = 0; i < pixels; i++) {
        map->sources[i] = (uint16_t)nearest_held(held, spec, i);
    }
}
