// The chain of filters that runs before the metrics.
#pragma once

#include "ops/plane.h"

enum { MAX_FILTERS = 16 };

struct filter_settings {
    int type;
};

struct filter_chain {
    int count;
    struct filter_settings items[MAX_FILTERS];
};

// One item of a chain.
extern const struct option filter_option;

// Plans a chain of at least one filter, and returns its result.
struct plane filter_plan(struct gpu_plan *plan, const struct filter_chain *chain,
                         const struct plane *input);
