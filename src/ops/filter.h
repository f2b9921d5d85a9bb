// The chain of filters that runs before the metrics.
#pragma once

#include "ops/plane.h"

enum {
    MAX_FILTERS = 16,
    FILTER_MAX_TAPS = 225,
    FILTER_MAX_ITERATIONS = 32,
    FILTER_LEVEL_OTSU = -1
};

enum filter_type {
    FILTER_GAUSS,
    FILTER_DOG,
    FILTER_CONVOLVE,
    FILTER_FLOW,
    FILTER_ERODE,
    FILTER_DILATE,
    FILTER_OPEN,
    FILTER_CLOSE,
    FILTER_THRESHOLD,
};

enum flow_direction { FLOW_ALONG, FLOW_ACROSS };

struct tap_list {
    int count;
    double items[FILTER_MAX_TAPS];
};

struct filter_settings {
    int type; // enum filter_type
    int work_group[2];

    double sigma;
    double sigma_a, sigma_b; // 0: not given
    double sensitivity;      // -1: not given
    double tensor_sigma;     // 0: not given
    int kernel_size[2];      // 0: what the sigmas need
    int axis;                // 0 for x, 1 for y, -1 for both
    int direction;           // enum flow_direction

    int element;       // enum element; -1: not given
    int width, height; // of `taps`; 0: not given
    int dims;
    int iterations;
    struct tap_list taps;

    double level; // or FILTER_LEVEL_OTSU
};

struct filter_chain {
    int count;
    struct filter_settings items[MAX_FILTERS];
};

// One item of a chain.
extern const struct option_spec filter_option;

// The Gaussians of a gauss, dog or flow filter, with the defaults filled in.
struct filter_gaussians {
    bool difference; // a - sensitivity * b, or else a alone
    double sigma_a, sigma_b, sensitivity;
    int radius[2];
};

struct filter_gaussians filter_gaussians(const struct filter_settings *filter);
// Of a flow filter, with the default filled in.
double filter_tensor_sigma(const struct filter_settings *filter);

// How many pixels on each side a pixel's result depends on, in x or for axis 1 in y.
int filter_reach(const struct filter_chain *chain, int axis);

// What will be read of a chain's result.
struct filter_depths {
    bool bytes, full;
};

// Plans a chain of at least one filter, and returns its result. That has no deep plane if 8 bits
// hold it exactly, as after a threshold. A depth that is not wanted may be left out.
struct plane filter_plan(struct gpu_plan *plan, const struct filter_chain *chain,
                         const struct plane *input, struct filter_depths wanted);
