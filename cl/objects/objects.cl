// Steps that both methods of the objects metric take.
#include "lib/float_plane.cl"

#define NOISE_SAMPLES 4096
#define NOISE_BINS 256

// A number below `size`, which is below 2^16. Successive n, with the two steps that are used
// below, cover a plane evenly and keep in step with no grid of objects (Roberts' R2 sequence).
INLINE int scatter(uint n, uint step, uint size)
{
    return (n * step >> 16) * size >> 16;
}

// One work-group. In a block of 2 x 2, a - b - c + d is blind to slopes and to upright edges, and
// for white noise its median size is 1.349 standard deviations.
KERNEL measure_noise(INPUT_PARAMS, global float *noise)
{
    local uint counts[NOISE_BINS];
    clear_local(counts, NOISE_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (i, NOISE_SAMPLES) {
        global const uchar *block =
            bytes + scatter(i, 0x91e10da5, height - 1) * stride + scatter(i, 0xc13fa9a9, width - 1);
        const uint size = abs(block[0] - block[1] - block[stride] + block[stride + 1]);
        atomic_inc(counts + min(size, NOISE_BINS - 1u));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        int median = 0;
        for (uint seen = counts[0]; seen < NOISE_SAMPLES / 2; seen += counts[median]) {
            median++;
        }
        *noise = median * 0.002907f; // 1 / 1.349 / 255
    }
}

// Means of 2 x 2 pixels.
KERNEL halve(INPUT_PARAMS, global float *means, int means_stride)
{
    EACH_STEP (x, y, LANES, (width + 1) / 2, (height + 1) / 2) {
        floatn sum = 0.0f;
#pragma unroll 1
        for (int i = 0; i < 2; i++) {
            const int row = row_start(INPUT, 2 * y + i);
            const floatn left = read_vector_at(INPUT, row, 2 * x);
            const floatn right = read_vector_at(INPUT, row, 2 * x + LANES);
            sum += (floatn)(left.even + left.odd, right.even + right.odd);
        }
        store_lanes(to_unit(INPUT, 0.25f * sum), means + y * means_stride + x);
    }
}
