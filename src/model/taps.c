#include "model/taps.h"

#include <math.h>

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

int taps_gauss_fixed(double sigma, int radius, int *taps)
{
    double exact[TAPS_MAX_SIZE] = {0};
    taps_gauss(sigma, radius, exact);
    const int extra_bits = exact[radius] < 0.499;
    const int one = TAPS_FIXED_ONE << extra_bits;
    // Rounding the running sum, from the rim inwards, keeps the errors from adding up.
    double tail = 0;
    int fixed_tail = 0;
    for (int i = radius; i > 0; i--) {
        tail += exact[radius + i];
        taps[i] = (int)lround(tail * one) - fixed_tail;
        fixed_tail += taps[i];
    }
    taps[0] = one - 2 * fixed_tail;
    return extra_bits;
}
