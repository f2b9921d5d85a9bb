#include "ref/stats.h"

#include <math.h>

struct ref_stats ref_stats(const double *values, int count, const bool *inside)
{
    struct ref_stats stats = {.min = INFINITY, .max = -INFINITY};
    for (int i = 0; i < count; i++) {
        if (isfinite(values[i]) && (!inside || inside[i])) {
            stats.count++;
            stats.sum += values[i];
            stats.min = fmin(stats.min, values[i]);
            stats.max = fmax(stats.max, values[i]);
        }
    }
    if (stats.count == 0) {
        return (struct ref_stats){0, NAN, NAN, NAN, NAN, NAN};
    }
    stats.mean = stats.sum / stats.count;
    for (int i = 0; i < count; i++) {
        if (isfinite(values[i]) && (!inside || inside[i])) {
            stats.variance += (values[i] - stats.mean) * (values[i] - stats.mean) / stats.count;
        }
    }
    return stats;
}
