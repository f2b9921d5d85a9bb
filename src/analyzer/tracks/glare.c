#include "analyzer/tracks/glare.h"

#include "analyzer/tracks/tuning.h"

#include <string.h>

enum { MAX_LAMPS = 128, NO_LAMP = -1 };
// Pixels between those from which the brightness of the scene is judged.
enum { NIGHT_GRID = 16 };

struct lamp {
    struct box box;
    int area;
    int twin; // or NO_LAMP
};

struct lamps {
    struct lamp items[MAX_LAMPS];
    int count;
};

static bool is_night(const struct motion *motion)
{
    int sum = 0;
    int count = 0;
    for (int y = 0; y < motion->height; y += NIGHT_GRID) {
        for (int x = 0; x < motion->width; x += NIGHT_GRID) {
            sum += motion->background[y * motion->stride + x];
            count++;
        }
    }
    return sum < NIGHT_LEVEL * count;
}

static bool is_bright(const struct component_shape *shape)
{
    return shape->evidence.brighter > GLARE_BRIGHTER * shape->evidence.samples;
}

static void add_stretch(struct lamps *lamps, struct pixel_run stretch)
{
    const struct box box = {stretch.left, stretch.y, stretch.right, stretch.y + 1};
    const int area = stretch.right - stretch.left;
    for (int i = lamps->count - 1; i >= 0; i--) {
        struct lamp *lamp = &lamps->items[i];
        if (box_overlap(box_grown(box, 1), lamp->box) > 0) {
            lamp->box = box_union(lamp->box, box);
            lamp->area += area;
            return;
        }
    }
    if (lamps->count < MAX_LAMPS) {
        lamps->items[lamps->count++] = (struct lamp){box, area, NO_LAMP};
    }
}

// A reflection is as bright as a lamp at times, but it is taller, and fades upwards and downwards.
static bool is_lamp(const struct lamp *lamp, const struct motion *motion)
{
    const struct vector size = box_size(lamp->box);
    const int x = (int)box_centre(lamp->box).x;
    const int reach = 2 + (int)(size.y / 2);
    const int above = motion->picture[MAX((int)lamp->box.top - reach, 0) * motion->stride + x];
    return lamp->area >= LEAST_LAMP &&
           lamp->area <= LARGEST_LAMP * motion->width * motion->height &&
           size.y <= TALLEST_LAMP * size.x && above < LAMP_SURROUND;
}

static void find_lamps(struct lamps *lamps, const struct pixel_run *runs,
                       const struct component_shape *shape, const struct motion *motion)
{
    const int first = lamps->count;
    for (const struct pixel_run *run = runs; run < runs + shape->run_count; run++) {
        const uint8_t *row = motion->picture + run->y * motion->stride;
        for (int x = run->left; x < run->right; x++) {
            const int left = x;
            while (x < run->right && row[x] >= LAMP_LEVEL) {
                x++;
            }
            if (x > left) {
                add_stretch(lamps, (struct pixel_run){run->y, left, x});
            }
        }
    }
    int kept = first;
    for (int i = first; i < lamps->count; i++) {
        const struct lamp *lamp = &lamps->items[i];
        if (is_lamp(lamp, motion)) {
            lamps->items[kept++] = *lamp;
        }
    }
    lamps->count = kept;
}

// How unlike two lamps of one vehicle they are. From 1, they cannot be.
static float pair_mismatch(const struct lamp *a, const struct lamp *b)
{
    const struct vector apart = vector_difference(box_centre(a->box), box_centre(b->box));
    const float diameter = sqrtf((float)MAX(a->area, b->area));
    const float spacing = fabsf(apart.x) / (WIDEST_PAIR * diameter);
    const float slope = fabsf(apart.y) / (1 + STEEPEST_PAIR * fabsf(apart.x));
    if (spacing >= 1 || slope >= 1) {
        return 1;
    }
    return (spacing + slope) / 2;
}

// The best pairs go first. Returns how many there are.
static int pair_lamps(struct lamps *lamps)
{
    for (int pairs = 0;; pairs++) {
        float least = 1;
        int first = NO_LAMP;
        int second = NO_LAMP;
        for (int a = 0; a < lamps->count; a++) {
            for (int b = 0; b < a && lamps->items[a].twin == NO_LAMP; b++) {
                const float mismatch = pair_mismatch(&lamps->items[a], &lamps->items[b]);
                if (lamps->items[b].twin == NO_LAMP && mismatch < least) {
                    least = mismatch;
                    first = a;
                    second = b;
                }
            }
        }
        if (first == NO_LAMP) {
            return pairs;
        }
        lamps->items[first].twin = second;
        lamps->items[second].twin = first;
    }
}

// It is bright, and holds a lamp or lies below one.
static bool is_glare(const struct component_shape *shape, const struct lamps *lamps)
{
    for (int i = 0; i < lamps->count && is_bright(shape); i++) {
        const struct box lamp = lamps->items[i].box;
        struct box lit = box_grown(lamp, GLARE_REACH * box_side(lamp));
        lit.bottom += GLARE_LENGTH * box_side(lamp);
        if (box_overlap(lit, shape->box) > 0) {
            return true;
        }
    }
    return false;
}

static void remove_glare(struct components *components, const struct lamps *lamps,
                         struct motion *motion)
{
    int kept = 0;
    for (int c = 0; c < components->count; c++) {
        const struct component_shape *shape = &components->items[c];
        if (!is_glare(shape, lamps)) {
            components->items[kept++] = *shape;
            continue;
        }
        for (int i = 0; i < shape->run_count; i++) {
            const struct pixel_run run = components->runs[shape->first_run + i];
            memset(motion->mask + run.y * motion->stride + run.left, 0, run.right - run.left);
        }
    }
    components->count = kept;
}

static void add_vehicle(struct components *components, struct box lamps,
                        const struct motion *motion)
{
    const struct box front = box_grown(lamps, FRONT_MARGIN + FRONT_SHARE * box_size(lamps).x);
    const int left = MAX((int)front.left, 0);
    const int right = MIN((int)front.right, motion->width);
    const int top = MAX((int)front.top, 0);
    const int bottom = MIN((int)front.bottom, motion->height);
    if (components->count == MAX_COMPONENTS ||
        components->run_count + bottom - top > RUN_POOL_SIZE) {
        components->overflow = true;
        return;
    }
    struct component_shape *shape = &components->items[components->count++];
    *shape = (struct component_shape){components->run_count, bottom - top, .has_lamps = true};
    for (int y = top; y < bottom; y++) {
        components->runs[components->run_count++] = (struct pixel_run){y, left, right};
    }
    components_measure(components, shape, motion);
}

void glare_find_vehicles(struct components *components, struct motion *motion)
{
    if (components->count == 0 || !is_night(motion)) {
        return;
    }
    struct lamps lamps;
    lamps.count = 0;
    for (int c = 0; c < components->count; c++) {
        const struct component_shape *shape = &components->items[c];
        if (is_bright(shape)) {
            find_lamps(&lamps, components->runs + shape->first_run, shape, motion);
        }
    }
    // A single bright spot may be anything, such as a face under an infrared lamp.
    if (pair_lamps(&lamps) == 0) {
        return;
    }
    remove_glare(components, &lamps, motion);
    for (int i = 0; i < lamps.count; i++) {
        const struct lamp *lamp = &lamps.items[i];
        if (lamp->twin == NO_LAMP) {
            add_vehicle(components, lamp->box, motion);
        } else if (lamp->twin > i) {
            add_vehicle(components, box_union(lamp->box, lamps.items[lamp->twin].box), motion);
        }
    }
}
