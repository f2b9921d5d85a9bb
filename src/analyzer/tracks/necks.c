#include "analyzer/tracks/necks.h"

#include "analyzer/tracks/tuning.h"

#include <string.h>

enum { LONGEST_PROFILE = 2 * MOTION_MAX_SIDE + 2 };

// A pixel's place along an axis is `x` times its column, plus `y` times its row.
struct cut_axis {
    int x, y;
};

static const struct cut_axis axes[] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};

// How wide a component is at each place along an axis, with any hollow in it.
struct width_profile {
    int start, length;
    int widths[LONGEST_PROFILE];
};

struct neck {
    struct cut_axis axis;
    int place;   // the first that belongs to the second half
    float width; // over that of the narrower body
};

static void take_profile(struct width_profile *profile, const struct components *components,
                         const struct component_shape *shape, struct cut_axis axis)
{
    const struct box box = shape->box;
    const int top = axis.y * (int)box.top;
    const int bottom = axis.y * ((int)box.bottom - 1);
    profile->start = axis.x * (int)box.left + MIN(top, bottom);
    profile->length = axis.x * ((int)box.right - 1) + MAX(top, bottom) - profile->start + 1;

    // Runs come in the order of the pixels, so the first and last at a place are its two ends.
    int16_t firsts[LONGEST_PROFILE];
    int *widths = profile->widths;
    memset(widths, 0, profile->length * sizeof *widths);
    for (int i = 0; i < shape->run_count; i++) {
        const struct pixel_run run = components->runs[shape->first_run + i];
        const int row = axis.y * run.y - profile->start;
        if (axis.x == 0) {
            if (widths[row] == 0) {
                firsts[row] = run.left;
            }
            widths[row] = run.right - firsts[row];
            continue;
        }
        for (int place = row + run.left; place < row + run.right; place++) {
            if (widths[place] == 0) {
                firsts[place] = run.y;
            }
            widths[place] = run.y + 1 - firsts[place];
        }
    }
}

// Replaces `best` with any narrower neck along this axis.
static void seek_neck(struct neck *best, const struct components *components,
                      const struct component_shape *shape, struct cut_axis axis, int least_area)
{
    struct width_profile profile;
    take_profile(&profile, components, shape, axis);
    const int *widths = profile.widths;
    int area = 0;
    for (int i = 0; i < profile.length; i++) {
        area += widths[i];
    }
    const float least_body = MAX(least_area, LEAST_BODY * area);
    int before = 0; // the area up to this place
    for (int i = 0; i < profile.length; i++) {
        const int after = area - before;
        if (before >= least_body && after >= least_body) {
            const float narrower = MIN((float)before / i, (float)after / (profile.length - i));
            if (widths[i] < best->width * narrower) {
                *best = (struct neck){axis, profile.start + i, widths[i] / narrower};
            }
        }
        before += widths[i];
    }
}

// The column at which a run passes to the second half.
static int cut_column(struct pixel_run run, const struct neck *neck)
{
    if (neck->axis.x == 0) {
        return run.y < neck->place ? run.right : run.left;
    }
    return CLAMP(neck->place - neck->axis.y * run.y, run.left, run.right);
}

// The first half takes the place of the whole, and the second goes at the end of the list.
static void cut(struct components *components, int index, const struct neck *neck,
                const struct motion *motion)
{
    struct component_shape *first = &components->items[index];
    struct component_shape *second = &components->items[components->count++];
    *second = (struct component_shape){.first_run = components->run_count};
    struct pixel_run *runs = components->runs + first->first_run;
    int kept = 0;
    for (int i = 0; i < first->run_count; i++) {
        const struct pixel_run run = runs[i];
        const int column = cut_column(run, neck);
        if (column > run.left) {
            runs[kept++] = (struct pixel_run){run.y, run.left, column};
        }
        if (column < run.right) {
            components->runs[components->run_count++] =
                (struct pixel_run){run.y, column, run.right};
            second->run_count++;
        }
    }
    first->run_count = kept;
    components_measure(components, first, motion);
    components_measure(components, second, motion);
}

static bool cut_at_neck(struct components *components, int index, const struct motion *motion,
                        int least_area)
{
    const struct component_shape *shape = &components->items[index];
    if (shape->area < 2 * least_area || components->count == MAX_COMPONENTS ||
        components->run_count + shape->run_count > RUN_POOL_SIZE) {
        return false;
    }
    struct neck neck = {.width = NECK_WIDTH};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        seek_neck(&neck, components, shape, axes[i], least_area);
    }
    if (neck.width >= NECK_WIDTH) {
        return false;
    }
    cut(components, index, &neck, motion);
    return true;
}

void necks_cut(struct components *components, const struct motion *motion, int least_area)
{
    for (int index = 0; index < components->count;) {
        if (!cut_at_neck(components, index, motion, least_area)) {
            index++;
        }
    }
}
