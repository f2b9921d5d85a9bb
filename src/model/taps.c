#include "model/taps.h"

#include <math.h>

// The outermost taps are folded into their neighbour while, on one side, they weigh less than this.
// At five times as much, the counts of edges and blobs leave their tolerances.
static const double NEGLIGIBLE_TAIL = 1e-4;

int taps_radius(double sigma, int kernel_size)
{
    if (kernel_size) {
        return kernel_size / 2;
    }
    return (int)ceil(sigma * sqrt(2 * log(1000)));
}

void taps_gauss(double sigma, int radius, double *taps)
{
    double sum = 0;
    for (int i = -radius; i <= radius; i++) {
        taps[radius + i] = exp(-i * i / (2 * sigma * sigma));
        sum += taps[radius + i];
    }
    for (int i = -radius; i <= radius; i++) {
        taps[radius + i] /= sum;
    }
}

void taps_gauss_floats(double sigma, int radius, float *taps)
{
    double exact[TAPS_MAX_SIZE] = {0};
    taps_gauss(sigma, radius, exact);
    for (int i = 0; i <= radius; i++) {
        taps[i] = (float)exact[radius + i];
    }
}

struct paired_taps taps_gauss_paired(double sigma, int kernel_size)
{
    const int radius = taps_radius(sigma, kernel_size);
    double exact[TAPS_MAX_SIZE] = {0};
    taps_gauss(sigma, radius, exact);
    struct paired_taps taps = {.radius = radius};
    // Rounding the running sum, from the rim inwards, keeps the errors from adding up.
    double tail = 0;
    int fixed_tail = 0;
    for (int i = radius; i > 0; i--) {
        tail += exact[radius + i];
        if (tail < NEGLIGIBLE_TAIL && i > 1) {
            taps.radius--;
            continue;
        }
        const double wanted = 2 * TAPS_FIXED_ONE * tail - fixed_tail;
        taps.values[i] = (int)fmax(wanted, 0) | 1; // the nearest odd number
        fixed_tail += taps.values[i];
    }
    taps.values[0] = TAPS_FIXED_ONE - fixed_tail;
    return taps;
}
