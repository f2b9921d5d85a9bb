// The Gaussian scale space of a plane, as floats in one buffer: octave by octave, then layer by
// layer, then row by row. A sample's index in that buffer is its "position".
#pragma once

#include "cl/keypoints/shared.h"
#include "metric/keypoints/keypoints.h"

enum {
    MAX_OCTAVES = 11, // from twice FRAME_MAX_SIDE down to 16
    MAX_LAYERS = 8,
};

struct scale_space {
    int layers; // searched in each octave, which has three Gaussians more
    double sigma;
    struct octave octaves[MAX_OCTAVES + 1];
    int octave_count;
    uint64_t samples;

    struct gpu_style style;
    int block[2]; // the columns and rows that one work-group blurs or searches
    struct gpu_memory *octave_table;
    struct gpu_memory *gaussians;
};

// Matches SPACE_PARAMS.
#define GPU_SPACE(space)                                                                           \
    GPU_MEMORY((space)->gaussians), GPU_MEMORY((space)->octave_table), GPU_INT((space)->layers),   \
        GPU_FLOAT((space)->sigma)

// Fills in all but `gaussians`, for a plane of this size.
void scale_space_lay_out(struct scale_space *space, struct gpu_plan *plan, int width, int height,
                         const struct keypoints_settings *settings);
// Lays the space out, and plans its memory and the launches that fill it.
void scale_space_plan(struct scale_space *space, struct gpu_plan *plan, const struct plane *plane,
                      const struct keypoints_settings *settings);

// The sigma of the blur that makes a layer from the one before it, or layer 0 from the plane.
double scale_space_blur(const struct keypoints_settings *settings, int layer);
// The rows of blocks in these octaves, for a kernel that calls find_block().
int scale_space_block_rows(const struct scale_space *space, int first, int last);
// Defines BLOCK_COLUMNS and BLOCK_ROWS.
void scale_space_define(const struct scale_space *space, struct gpu_defines *defines);
