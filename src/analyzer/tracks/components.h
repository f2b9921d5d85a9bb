// The 8-connected components of the motion mask, each as a list of runs.
#pragma once

#include "analyzer/tracks/box.h"
#include "analyzer/tracks/evidence.h"

enum {
    MAX_RUNS = 16384,             // in the mask
    RUN_POOL_SIZE = 2 * MAX_RUNS, // with those of the components that are cut from others
    MAX_COMPONENTS = 512,
    NO_COMPONENT = -1,
};

enum box_end { END_LEFT, END_TOP, END_RIGHT, END_BOTTOM, END_COUNT };

struct component_shape {
    int first_run, run_count; // its runs are in the order of the pixels
    struct box box;
    int area;
    struct evidence evidence;
    bool has_lamps; // it is the front of a vehicle in its own glare, with no outline to be seen
};

struct components {
    struct pixel_run runs[RUN_POOL_SIZE];
    int run_count;
    struct component_shape items[MAX_COMPONENTS];
    int count;
    int area;      // of all set pixels
    bool overflow; // a table was full, and the rest was left out

    // Working memory, with an entry for each run of the mask.
    int16_t parents[MAX_RUNS], labels[MAX_RUNS];
    int32_t areas[MAX_RUNS];
};

// Lists those of at least `least_area` pixels.
void components_find(struct components *components, const struct motion *motion, int least_area);
// Fills in the rest of a shape that has its runs.
void components_measure(const struct components *components, struct component_shape *shape,
                        const struct motion *motion);
// How wide a component is just inside one end of its box, over its mean width.
float components_end_width(const struct components *components, int index, enum box_end end);
// Sets a component's pixels in the mask, and those that it surrounds across and down.
void components_draw(const struct components *components, int index, struct motion *motion);
