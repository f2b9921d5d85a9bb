// The core metrics in plain C, a pixel at a time, with the kernels' arithmetic but none of their
// structure. The kernels are held to these, by their tests and by each device's self-test.
// `inside` marks the pixels of a zone; NULL means the whole plane.
#pragma once

#include "metric/table.h"

// The most that edges or blobs allocate for each pixel. They abort if memory is short.
enum { PLAIN_BYTES_PER_PIXEL = 12 };

struct plain_plane {
    int width, height;
    const uint8_t *pixels; // packed
};

double plain_entropy(struct plain_plane plane, int block, const bool *inside);
// Sets each pixel of `map` to 255 on an edge and 0 elsewhere.
void plain_edges(struct plain_plane plane, const struct edges_settings *settings, uint8_t *map);
// Lists blobs by scale, then row, then column. `points` has room for one in four pixels.
int plain_blobs(struct plain_plane plane, const struct blobs_settings *settings,
                struct point *points);
