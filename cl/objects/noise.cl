// The noise of a frame, which both methods allow for.
#include "objects/sampling.cl"
#include "objects/shared.h"
#include "objects/tuning.h"

#define NOISE_SAMPLES 4096
#define NOISE_BINS 256
#define PATCHES 512
#define PATCH_BINS 1024
// The mean size of the squares in the last of the smoothest patches, for noise of deviation 1.
#define SMOOTHEST_MEAN 1.15f
// The same, in the first of the roughest.
#define ROUGHEST_MEAN 2.0f

// At the corners of a square, a - b - c + d is blind to slopes and to upright edges.
INLINE uint square_size(global const uchar *corner, int side, int stride)
{
    return abs(corner[0] - corner[side] - corner[side * stride] + corner[side * stride + side]);
}

// The sum of the squares' sizes in one of the patches.
INLINE uint patch_size(INPUT_PARAMS, int patch, int spacing)
{
    const int side = PATCH_SQUARES * spacing;
    const int2 first = scatter(patch, width - side, height - side);
    uint sum = 0;
    for (int y = first.y; y < first.y + side; y += spacing) {
        for (int x = first.x; x < first.x + side; x += spacing) {
            sum += square_size(bytes + y * stride + x, spacing, stride);
        }
    }
    return min(sum, PATCH_BINS - 1u);
}

// The mean size of a square, on the scale 0..1, that this share of the patches lies below.
INLINE float patch_quantile(local const uint *patches, float share)
{
    return quantile(patches, PATCH_BINS, share) * (1.0f / (PATCH_SQUARES * PATCH_SQUARES) / 255);
}

// One work-group. For white noise, the median size of a square is 1.349 standard deviations.
KERNEL measure_noise(INPUT_PARAMS, int rough_spacing, global struct noise *noise)
{
    local uint sizes[NOISE_BINS], patches[PATCH_BINS], fine_patches[PATCH_BINS];
    clear_local(sizes, NOISE_BINS);
    clear_local(patches, PATCH_BINS);
    clear_local(fine_patches, PATCH_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (i, NOISE_SAMPLES) {
        const int2 pixel = scatter(i, width - 1, height - 1);
        const uint size = square_size(bytes + pixel.y * stride + pixel.x, 1, stride);
        tally(sizes + min(size, NOISE_BINS - 1u), 1);
    }
    FOR_EACH_JOB (i, PATCHES) {
        tally(patches + patch_size(INPUT, i, GRAIN_SPACING), 1);
        tally(fine_patches + patch_size(INPUT, i, rough_spacing), 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        noise->white = (int)quantile(sizes, NOISE_BINS, 0.5f) * (1.0f / 1.349f / 255);
        noise->grain = patch_quantile(patches, SMOOTHEST_SHARE) * (1.0f / SMOOTHEST_MEAN);
        noise->roughness =
            patch_quantile(fine_patches, 1.0f - ROUGHEST_SHARE) - ROUGHEST_MEAN * noise->white;
        noise->swell = 0.0f;
    }
}
