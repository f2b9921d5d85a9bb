#include "analyzer/tracks/components.h"

#include <string.h>

// Pixels over which the width at an end is taken.
enum { END_DEPTH = 4 };

// The runs of the mask. They lie in the second half of the pool until they are sorted by component
// into the first.
struct mask_runs {
    struct pixel_run *items;
    int count;
};

static int next_with(const uint8_t *row, int x, int width, uint8_t value)
{
    const uint8_t *found = memchr(row + x, value, width - x);
    return found ? (int)(found - row) : width;
}

static struct mask_runs find_runs(struct components *components, const struct motion *motion)
{
    struct mask_runs runs = {components->runs + MAX_RUNS, 0};
    const int width = motion->width;
    for (int y = 0; y < motion->height; y++) {
        const uint8_t *row = motion->mask + y * motion->stride;
        for (int left = next_with(row, 0, width, UINT8_MAX); left < width;) {
            const int right = next_with(row, left, width, 0);
            components->area += right - left;
            if (runs.count < MAX_RUNS) {
                runs.items[runs.count++] = (struct pixel_run){y, left, right};
            } else {
                components->overflow = true;
            }
            left = next_with(row, right, width, UINT8_MAX);
        }
    }
    return runs;
}

static int root_of(int16_t *parents, int run)
{
    while (parents[run] != run) {
        parents[run] = parents[parents[run]]; // path halving
        run = parents[run];
    }
    return run;
}

// Union-find. A component's root is its first run, and has its area.
static void join_runs(struct components *components, const struct pixel_run *runs, int count)
{
    for (int i = 0, above = 0; i < count; i++) {
        components->parents[i] = i;
        components->areas[i] = runs[i].right - runs[i].left;
        while (runs[above].y < runs[i].y - 1 ||
               (runs[above].y < runs[i].y && runs[above].right < runs[i].left)) {
            above++;
        }
        for (int j = above; runs[j].y < runs[i].y && runs[j].left <= runs[i].right; j++) {
            const int a = root_of(components->parents, i);
            const int b = root_of(components->parents, j);
            if (a != b) {
                components->parents[MAX(a, b)] = MIN(a, b);
                components->areas[MIN(a, b)] += components->areas[MAX(a, b)];
            }
        }
    }
}

// Lists the components that are large enough, and counts their runs.
static void label_runs(struct components *components, int count, int least_area)
{
    int16_t *labels = components->labels;
    for (int i = 0; i < count; i++) {
        const int root = root_of(components->parents, i);
        labels[i] = NO_COMPONENT;
        if (components->areas[root] < least_area) {
            continue;
        }
        if (root != i) {
            labels[i] = labels[root];
        } else if (components->count < MAX_COMPONENTS) {
            labels[i] = components->count;
            components->items[components->count++] = (struct component_shape){0};
        } else {
            components->overflow = true;
        }
        if (labels[i] != NO_COMPONENT) {
            components->items[labels[i]].run_count++;
        }
    }
}

static void sort_runs(struct components *components, struct mask_runs runs)
{
    for (int c = 0; c < components->count; c++) {
        struct component_shape *shape = &components->items[c];
        shape->first_run = components->run_count;
        components->run_count += shape->run_count;
        shape->run_count = 0;
    }
    for (int i = 0; i < runs.count; i++) {
        if (components->labels[i] != NO_COMPONENT) {
            struct component_shape *shape = &components->items[components->labels[i]];
            components->runs[shape->first_run + shape->run_count++] = runs.items[i];
        }
    }
}

void components_find(struct components *components, const struct motion *motion, int least_area)
{
    components->run_count = 0;
    components->count = 0;
    components->area = 0;
    components->overflow = false;
    const struct mask_runs runs = find_runs(components, motion);
    join_runs(components, runs.items, runs.count);
    label_runs(components, runs.count, least_area);
    sort_runs(components, runs);
    for (int c = 0; c < components->count; c++) {
        components_measure(components, &components->items[c], motion);
    }
}

void components_measure(const struct components *components, struct component_shape *shape,
                        const struct motion *motion)
{
    const struct pixel_run *runs = components->runs + shape->first_run;
    int left = motion->width;
    int right = 0;
    shape->area = 0;
    for (int i = 0; i < shape->run_count; i++) {
        left = MIN(left, runs[i].left);
        right = MAX(right, runs[i].right);
        shape->area += runs[i].right - runs[i].left;
    }
    shape->box = (struct box){left, runs[0].y, right, runs[shape->run_count - 1].y + 1};
    shape->evidence = evidence_gather(motion, runs, shape->run_count, shape->area);
}

float components_end_width(const struct components *components, int index, enum box_end end)
{
    const struct component_shape *shape = &components->items[index];
    struct box band = shape->box;
    switch (end) {
    case END_LEFT:
        band.right = band.left + END_DEPTH;
        break;
    case END_TOP:
        band.bottom = band.top + END_DEPTH;
        break;
    case END_RIGHT:
        band.left = band.right - END_DEPTH;
        break;
    default:
        band.top = band.bottom - END_DEPTH;
    }
    float area = 0;
    for (int i = 0; i < shape->run_count; i++) {
        const struct pixel_run run = components->runs[shape->first_run + i];
        area += box_overlap(band, (struct box){run.left, run.y, run.right, run.y + 1});
    }
    return area / box_area(band) / (shape->area / box_area(shape->box));
}

void components_draw(const struct components *components, int index, struct motion *motion)
{
    const struct component_shape *shape = &components->items[index];
    const struct pixel_run *first = &components->runs[shape->first_run];
    const struct pixel_run *end = first + shape->run_count;
    // Of each column.
    int16_t tops[MOTION_MAX_SIDE];
    int16_t bottoms[MOTION_MAX_SIDE] = {0};
    for (const struct pixel_run *run = first; run < end; run++) {
        for (int x = run->left; x < run->right; x++) {
            if (bottoms[x] == 0) {
                tops[x] = run->y;
            }
            bottoms[x] = run->y + 1;
        }
    }
    for (const struct pixel_run *run = first, *before = first; run < end; before = run++) {
        uint8_t *row = motion->mask + run->y * motion->stride;
        memset(row + run->left, UINT8_MAX, run->right - run->left);
        for (int x = before->right; before->y == run->y && x < run->left; x++) {
            if (run->y < bottoms[x] && tops[x] < run->y) {
                row[x] = UINT8_MAX;
            }
        }
    }
}
