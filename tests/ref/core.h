// The core metrics in plain C, a pixel at a time, with the kernels' arithmetic but none of their
// structure. `inside` marks the pixels of a zone; NULL means the whole plane.
#pragma once

#include "metric/table.h"

struct ref_plane {
    int width, height;
    const uint8_t *pixels; // packed
};

struct ref_stats {
    double count, sum, min, max, mean, variance;
};

// Skips what is not finite.
struct ref_stats ref_stats(const double *values, int count, const bool *inside);
double ref_entropy(struct ref_plane plane, int block, const bool *inside);
// Sets each pixel of `map` to 255 on an edge and 0 elsewhere.
void ref_edges(struct ref_plane plane, const struct edges_settings *settings, uint8_t *map);
// Lists blobs by scale, then row, then column. `points` has room for one a pixel.
int ref_blobs(struct ref_plane plane, const struct blobs_settings *settings, struct point *points);
