#include "analyzer/tracks/appearance.h"

#include "analyzer/tracks/tuning.h"

#include <stdlib.h>

// A component is cut into stretches of equal area. Each gives a sample from its middle, and one
// from either side of the steepest step among a few of its pixels.
enum { STRETCHES = APPEARANCE_SAMPLES / 3, PIXELS_TRIED = 12 };
// An appearance is lost once less than this part of it is in the picture.
enum { LEAST_VISIBLE_PART = 4 };
enum { MOST_SEARCH_STEPS = 6 };

struct steepest_step {
    int x, y, dx, dy;
    int height;
};

static void add_sample(struct track_appearance *appearance, const struct motion *motion, int x,
                       int y)
{
    if (appearance->count < APPEARANCE_SAMPLES) {
        appearance->samples[appearance->count++] =
            (struct appearance_sample){x, y, motion->picture[y * motion->stride + x]};
    }
}

static void try_step(struct steepest_step *steepest, const struct motion *motion, int x, int y)
{
    const uint8_t *pixel = motion->picture + y * motion->stride + x;
    const int across = abs(pixel[1] - pixel[-1]);
    const int down = abs(pixel[motion->stride] - pixel[-motion->stride]);
    if (MAX(across, down) > steepest->height) {
        *steepest = (struct steepest_step){x, y, across >= down, across < down, MAX(across, down)};
    }
}

// The part of a run that lies in a box, and has a pixel on each side. It may be empty.
static struct pixel_run clipped(struct pixel_run run, struct box box, const struct motion *motion)
{
    const int left = MAX(run.left, MAX((int)box.left, 1));
    const int right = MIN(run.right, MIN((int)box.right, motion->width - 1));
    if (run.y < MAX(box.top, 1) || run.y >= MIN(box.bottom, motion->height - 1) || right < left) {
        return (struct pixel_run){run.y, 0, 0};
    }
    return (struct pixel_run){run.y, left, right};
}

void appearance_take(struct track_appearance *appearance, const struct components *components,
                     int index, struct box box, const struct motion *motion)
{
    const struct component_shape *shape = &components->items[index];
    const struct pixel_run *runs = components->runs + shape->first_run;
    int area = 0;
    for (int i = 0; i < shape->run_count; i++) {
        const struct pixel_run run = clipped(runs[i], box, motion);
        area += run.right - run.left;
    }
    const int spacing = 1 + area / (STRETCHES * PIXELS_TRIED);
    const int tries = MAX(divide_up(area / spacing, STRETCHES), 1);
    appearance->count = 0;
    struct steepest_step steepest = {.height = -1};
    int tried = 0;
    int skipped = 0;
    for (int i = 0; i < shape->run_count; i++) {
        const struct pixel_run run = clipped(runs[i], box, motion);
        if (run.left < run.right) {
            try_step(&steepest, motion, run.left, run.y);
            try_step(&steepest, motion, run.right - 1, run.y);
        }
        int x = run.left + skipped;
        for (; x < run.right; x += spacing) {
            try_step(&steepest, motion, x, run.y);
            if (++tried % tries == 0) {
                add_sample(appearance, motion, x, run.y);
                add_sample(appearance, motion, steepest.x - steepest.dx, steepest.y - steepest.dy);
                add_sample(appearance, motion, steepest.x + steepest.dx, steepest.y + steepest.dy);
                steepest.height = -1;
            }
        }
        skipped = x - run.right;
    }
}

// The mean difference from the picture, at a shift of whole pixels.
static float mean_difference(const struct track_appearance *appearance, const struct motion *motion,
                             int dx, int dy)
{
    const int worst = (int)WORST_DIFFERENCE;
    int sum = 0;
    int visible = 0;
    for (int i = 0; i < appearance->count; i++) {
        const struct appearance_sample sample = appearance->samples[i];
        const unsigned x = sample.x + dx;
        const unsigned y = sample.y + dy;
        if (x < (unsigned)motion->width && y < (unsigned)motion->height) {
            sum += MIN(abs(motion->picture[y * motion->stride + x] - sample.level), worst);
            visible++;
        }
    }
    if (visible * LEAST_VISIBLE_PART <= appearance->count) {
        return WORST_DIFFERENCE;
    }
    return (float)sum / visible;
}

struct search_place {
    int x, y;
    float difference;
    float cost; // the difference, and how far it is from the expected place
};

struct seeker {
    const struct track_appearance *appearance;
    const struct appearance_search *search;
    const struct motion *motion;
    struct search_place best;
};

static float difference_at(const struct seeker *seeker, int x, int y)
{
    return mean_difference(seeker->appearance, seeker->motion, x, y);
}

static void try_place(struct seeker *seeker, int x, int y)
{
    const struct appearance_search *search = seeker->search;
    const float distance = vector_distance((struct vector){x, y}, search->expected);
    const float difference = difference_at(seeker, x, y);
    const float cost = difference + SURPRISE_LEVELS * MIN(distance / search->side, 1);
    if (cost < seeker->best.cost) {
        seeker->best = (struct search_place){x, y, difference, cost};
    }
}

// Tries the eight places around the best, until none of them is better.
static void descend(struct seeker *seeker, int step)
{
    for (int i = 0; i < MOST_SEARCH_STEPS; i++) {
        const struct search_place from = seeker->best;
        for (int dy = -step; dy <= step; dy += step) {
            for (int dx = -step; dx <= step; dx += step) {
                if (dx != 0 || dy != 0) {
                    try_place(seeker, from.x + dx, from.y + dy);
                }
            }
        }
        if (seeker->best.cost == from.cost) {
            return;
        }
    }
}

// Where the least difference lies between whole pixels, if it rises in a V from there.
static float fraction_between(float before, float middle, float after)
{
    const float rise = MAX(before, after) - middle;
    if (rise <= 0) {
        return 0;
    }
    return CLAMP((before - after) / (2 * rise), -0.5F, 0.5F);
}

struct found_appearance appearance_find(const struct track_appearance *appearance,
                                        const struct appearance_search *search,
                                        const struct motion *motion)
{
    struct seeker seeker = {appearance, search, motion, {.cost = INFINITY}};
    for (int i = 0; i < search->start_count; i++) {
        try_place(&seeker, (int)lroundf(search->starts[i].x), (int)lroundf(search->starts[i].y));
    }
    descend(&seeker, 2);
    descend(&seeker, 1);
    const struct search_place best = seeker.best;
    const struct vector fraction = {
        fraction_between(difference_at(&seeker, best.x - 1, best.y), best.difference,
                         difference_at(&seeker, best.x + 1, best.y)),
        fraction_between(difference_at(&seeker, best.x, best.y - 1), best.difference,
                         difference_at(&seeker, best.x, best.y + 1)),
    };
    return (struct found_appearance){{best.x + fraction.x, best.y + fraction.y}, best.difference};
}
