// The noise of a frame, which both methods allow for.
#include "objects/sampling.cl"
#include "objects/shared.h"
#include "objects/tuning.h"

#define NOISE_SAMPLES 4096
#define NOISE_BINS 256
#define PATCHES 512
#define PATCH_SQUARES 4 // along each side, GRAIN_SPACING apart
#define PATCH_SIDE (PATCH_SQUARES * GRAIN_SPACING)
#define PATCH_BINS 1024
// The mean size of the squares in the last of the smoothest patches, for noise of deviation 1.
#define SMOOTHEST_MEAN 1.15f

// At the corners of a square, a - b - c + d is blind to slopes and to upright edges.
INLINE uint square_size(global const uchar *corner, int side, int stride)
{
    return abs(corner[0] - corner[side] - corner[side * stride] + corner[side * stride + side]);
}

// One work-group. For white noise, the median size of a square is 1.349 standard deviations.
KERNEL measure_noise(INPUT_PARAMS, global struct noise *noise)
{
    local uint sizes[NOISE_BINS], patches[PATCH_BINS];
    clear_local(sizes, NOISE_BINS);
    clear_local(patches, PATCH_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (i, NOISE_SAMPLES) {
        const int2 pixel = scatter(i, width - 1, height - 1);
        const uint size = square_size(bytes + pixel.y * stride + pixel.x, 1, stride);
        tally(sizes + min(size, NOISE_BINS - 1u), 1);
    }
    FOR_EACH_JOB (i, PATCHES) {
        const int2 first = scatter(i, width - PATCH_SIDE, height - PATCH_SIDE);
        uint sum = 0;
        for (int y = first.y; y < first.y + PATCH_SIDE; y += GRAIN_SPACING) {
            for (int x = first.x; x < first.x + PATCH_SIDE; x += GRAIN_SPACING) {
                sum += square_size(bytes + y * stride + x, GRAIN_SPACING, stride);
            }
        }
        tally(patches + min(sum, PATCH_BINS - 1u), 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        noise->white = (int)quantile(sizes, NOISE_BINS, 0.5f) * (1.0f / 1.349f / 255);
        noise->grain = quantile(patches, PATCH_BINS, SMOOTHEST_SHARE) *
                       (1.0f / (PATCH_SQUARES * PATCH_SQUARES) / SMOOTHEST_MEAN / 255);
    }
}
