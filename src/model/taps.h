// Gaussian kernels: point-sampled, with a sum of 1.
#pragma once

#include <stdint.h>

enum {
    TAPS_MAX_RADIUS = 63,
    TAPS_MAX_SIZE = 2 * TAPS_MAX_RADIUS + 1,
    TAPS_FIXED_ONE = 1 << 15,
};

// Half of `kernel_size` or, if that is 0, where the Gaussian falls to a thousandth of its peak.
int taps_radius(double sigma, int kernel_size);
// Fills all 2 * radius + 1 taps.
void taps_gauss(double sigma, int radius, double *taps);
// Fills radius + 1 taps, from the centre outwards.
void taps_gauss_floats(double sigma, int radius, float *taps);

// The taps of the core blurs, from the centre outwards; cl/lib/fixed.cl describes their use. Each
// multiplies a pair of samples, so they sum to TAPS_FIXED_ONE. All but the first are odd.
struct paired_taps {
    int radius; // without the outermost taps, if those weigh next to nothing
    int values[TAPS_MAX_RADIUS + 1];
};

struct paired_taps taps_gauss_paired(double sigma, int kernel_size);
