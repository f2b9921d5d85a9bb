#include "analyzer/tracks/components.h"

#include <string.h>

static int next_with(const uint8_t *row, int x, int width, uint8_t value)
{
    const uint8_t *found = memchr(row + x, value, width - x);
    return found ? (int)(found - row) : width;
}

static void find_runs(struct components *components, const struct motion *motion)
{
    const int width = motion->width;
    for (int y = 0; y < motion->height; y++) {
        const uint8_t *row = motion->mask + y * motion->stride;
        for (int left = next_with(row, 0, width, UINT8_MAX); left < width;) {
            const int right = next_with(row, left, width, 0);
            components->area += right - left;
            if (components->run_count < MAX_RUNS) {
                components->runs[components->run_count++] =
                    (struct pixel_run){y, left, right, NO_COMPONENT};
            } else {
                components->overflow = true;
            }
            left = next_with(row, right, width, UINT8_MAX);
        }
    }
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
static void join_runs(struct components *components)
{
    const struct pixel_run *runs = components->runs;
    for (int i = 0, above = 0; i < components->run_count; i++) {
        components->parents[i] = i;
        components->areas[i] = runs[i].right - runs[i].left;
        while (runs[above].y < runs[i].y - 1 ||
               (runs[above].y < runs[i].y && runs[above].right < runs[i].left)) {
            above++;
        }
        for (int j = above; runs[j].y < runs[i].y && runs[j].left <= runs[i].right; j++) {
            const int a = root_of(components->parents, i), b = root_of(components->parents, j);
            if (a != b) {
                components->parents[MAX(a, b)] = MIN(a, b);
                components->areas[MIN(a, b)] += components->areas[MAX(a, b)];
            }
        }
    }
}

static void add_run(struct component_shape *shape, const struct motion *motion,
                    const struct pixel_run *run, int area)
{
    const struct box box = {run->left, run->y, run->right, run->y + 1};
    if (shape->area == 0) {
        shape->box = box;
    } else {
        shape->box = box_union(shape->box, box);
    }
    shape->area = area;
    evidence_add_run(&shape->evidence, motion, run->y, run->left, run->right, area);
}

void components_find(struct components *components, const struct motion *motion, int least_area)
{
    components->run_count = components->count = components->area = 0;
    components->overflow = false;
    find_runs(components, motion);
    join_runs(components);
    for (int i = 0; i < components->run_count; i++) {
        struct pixel_run *run = &components->runs[i];
        const int root = root_of(components->parents, i);
        if (components->areas[root] < least_area) {
            continue;
        }
        if (root != i) {
            run->component = components->runs[root].component;
        } else if (components->count < MAX_COMPONENTS) {
            run->component = components->count;
            components->items[components->count++] = (struct component_shape){.first_run = i};
        } else {
            components->overflow = true;
        }
        if (run->component != NO_COMPONENT) {
            add_run(&components->items[run->component], motion, run, components->areas[root]);
        }
    }
}

void components_draw(const struct components *components, int index, struct motion *motion)
{
    const struct component_shape *shape = &components->items[index];
    const struct pixel_run *first = &components->runs[shape->first_run], *end = first;
    int16_t tops[MOTION_MAX_SIDE], bottoms[MOTION_MAX_SIDE] = {0}; // of each column
    for (; end < components->runs + components->run_count && end->y < shape->box.bottom; end++) {
        for (int x = end->left; end->component == index && x < end->right; x++) {
            if (bottoms[x] == 0) {
                tops[x] = end->y;
            }
            bottoms[x] = end->y + 1;
        }
    }
    for (const struct pixel_run *run = first, *before = first; run < end; run++) {
        if (run->component != index) {
            continue;
        }
        uint8_t *row = motion->mask + run->y * motion->stride;
        memset(row + run->left, UINT8_MAX, run->right - run->left);
        for (int x = before->right; before->y == run->y && x < run->left; x++) {
            if (tops[x] < run->y && run->y < bottoms[x]) {
                row[x] = UINT8_MAX;
            }
        }
        before = run;
    }
}
