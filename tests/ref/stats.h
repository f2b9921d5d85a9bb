// The statistics of real numbers, in plain C.
#pragma once

#include <stdbool.h>

struct ref_stats {
    double count, sum, min, max, mean, variance;
};

// Skips what is not finite. `inside` marks the values of a zone; NULL means all.
struct ref_stats ref_stats(const double *values, int count, const bool *inside);
