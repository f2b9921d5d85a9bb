// The 8-connected components of the motion mask.
#pragma once

#include "analyzer/tracks/box.h"
#include "analyzer/tracks/evidence.h"

enum { MAX_RUNS = 16384, MAX_COMPONENTS = 512, NO_COMPONENT = -1 };

// Set pixels of one row, from `left` to before `right`.
struct pixel_run {
    int16_t y, left, right;
    int16_t component; // or NO_COMPONENT
};

struct component_shape {
    struct box box;
    int area;
    int first_run;
    struct evidence evidence;
};

struct components {
    struct pixel_run runs[MAX_RUNS]; // in the order of the pixels
    int run_count;
    struct component_shape items[MAX_COMPONENTS];
    int count;
    int area;      // of all set pixels
    bool overflow; // a table was full, and the rest was left out

    int16_t parents[MAX_RUNS]; // working memory
    int32_t areas[MAX_RUNS];
};

// Lists those of at least `least_area` pixels.
void components_find(struct components *components, const struct motion *motion, int least_area);
// Sets a component's pixels in the mask, and those that it surrounds across and down.
void components_draw(const struct components *components, int index, struct motion *motion);
