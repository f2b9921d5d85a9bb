// Fills the scale space. Sizes and taps are arguments, so that one program serves every setting.
#include "keypoints/space.cl"

// A job makes this many rows, which share most of what they read.
#define QUAD 4
#define PITCH (APRON + BLOCK_COLUMNS + APRON)

// A GPU then waits for the rows of several taps at once.
#if TILE
#define FOR_TAPS _Pragma("unroll 4") for
#else
#define FOR_TAPS for
#endif

// Five pixels, from an x that is a multiple of 4.
INLINE void read_pairs(PLANE_PARAMS, int x, int y, float4 *left, float4 *right)
{
    *left = convert_float4(plane_read4(PLANE, x, y)) * (1.0f / 255);
    *right = (float4)((*left).yzw, plane_read(PLANE, x + 4, y) * (1.0f / 255));
}

INLINE float8 with_midpoints(float4 left, float4 right)
{
    return (float8)(left, 0.5f * (left + right)).s04152637;
}

// Puts the plane in layer 1 of the first octave. Doubled, pixel (x, y) lands on sample (2x, 2y).
KERNEL keypoints_seed(SPACE_PARAMS, PLANE_PARAMS, int upscale)
{
    const struct octave octave = octaves[0];
    FOR_EACH_JOB (job, BLOCK_COLUMNS / 4 * BLOCK_ROWS) {
        const int x = get_group_id(0) * BLOCK_COLUMNS + job % (BLOCK_COLUMNS / 4) * 4;
        const int y = get_group_id(1) * BLOCK_ROWS + job / (BLOCK_COLUMNS / 4);
        if (x >= width || y >= height) {
            continue;
        }
        float4 left, right;
        read_pairs(PLANE, x, y, &left, &right);
        if (upscale) {
            global float *out = gaussians + position_in(octave, 2 * x, 2 * y, 1);
            const float8 upper = with_midpoints(left, right);
            read_pairs(PLANE, x, y + 1, &left, &right);
            *(global float8 *)out = upper;
            *(global float8 *)(out + octave.stride) = 0.5f * (upper + with_midpoints(left, right));
        } else {
            *(global float4 *)(gaussians + position_in(octave, x, y, 1)) = left;
        }
    }
}

INLINE floatn read_row(global const float *column, struct octave octave, int y)
{
    return *(global const floatn *)(column + clamp(y, 0, octave.height - 1) * octave.stride);
}

// Rows y to y + 3. Two windows of four rows slide apart, so that each tap costs two reads.
INLINE void blur_down(global const float *column, struct octave octave, int y,
                      global const float *taps, int radius, local float *out)
{
    floatn above[QUAD], below[QUAD], sums[QUAD];
    FOR_UNROLLED (int row = 0; row < QUAD; row++) {
        above[row] = below[row] = read_row(column, octave, y + row);
        sums[row] = taps[0] * above[row];
    }
    FOR_TAPS (int i = 1; i <= radius; i++) {
        FOR_UNROLLED (int row = 1; row < QUAD; row++) {
            above[QUAD - row] = above[QUAD - row - 1];
            below[row - 1] = below[row];
        }
        above[0] = read_row(column, octave, y - i);
        below[QUAD - 1] = read_row(column, octave, y + QUAD - 1 + i);
        FOR_UNROLLED (int row = 0; row < QUAD; row++) {
            sums[row] += taps[i] * (above[row] + below[row]);
        }
    }
    FOR_UNROLLED (int row = 0; row < QUAD; row++) {
        *(local floatn *)(out + row * PITCH) = sums[row];
    }
}

INLINE void blur_across(local const float *centre, global const float *taps, int radius,
                        floatn sums[QUAD])
{
    FOR_UNROLLED (int row = 0; row < QUAD; row++) {
        sums[row] = taps[0] * load_floats(local, centre + row * PITCH);
    }
    for (int i = 1; i <= radius; i++) {
        FOR_UNROLLED (int row = 0; row < QUAD; row++) {
            local const float *middle = centre + row * PITCH;
            sums[row] +=
                taps[i] * (load_floats(local, middle - i) + load_floats(local, middle + i));
        }
    }
}

// Keeps the samples at even x and y.
INLINE void write_halved(global float *gaussians, struct octave next, int x, int y, floatn values)
{
    global float *out = gaussians + position_in(next, x / 2, y / 2, 0);
    if ((x | y) % 2 == 0) {
#if TILE
        *out = values;
#else
        *(global float8 *)out = values.even;
#endif
    }
}

// Makes one layer of the first octave, and in each further one the layer of the same blur. The one
// with twice an octave's sigma, halved, is also layer 0 of the next.
KERNEL keypoints_blur(SPACE_PARAMS, int first_octave, int first_layer,
                      global const struct layer_blur *blurs)
{
    local floatn storage[BLOCK_ROWS * PITCH / LANES];
    local float *block = (local float *)storage + APRON;

    int index = first_octave;
    const int left = get_group_id(0) * BLOCK_COLUMNS, top = find_block(octaves, &index);
    const struct octave octave = octaves[index];
    const int rest = octave.width - left;
    if (rest <= 0) {
        return;
    }
    const int to = first_layer - (index - first_octave) * layers, from = to ? to - 1 : 1;
    const bool halve = to == layers && octaves[index + 1].width;
    global const float *taps = blurs[to].taps;
    const int radius = blurs[to].radius;
    const int vectors = (min(rest, BLOCK_COLUMNS) + LANES - 1) / LANES;

    // Down the block's columns, and those of its apron that are in the picture.
    const int first = left ? -(radius + LANES - 1) / LANES * LANES : 0;
    const int wide = (min(rest, BLOCK_COLUMNS + radius) - first + LANES - 1) / LANES;
    FOR_EACH_JOB (job, BLOCK_ROWS / QUAD * wide) {
        const int x = first + job % wide * LANES, y = job / wide * QUAD;
        blur_down(gaussians + position_in(octave, left + x, 0, from), octave, top + y, taps, radius,
                  block + y * PITCH + x);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (y, BLOCK_ROWS) {
        local float *row = block + y * PITCH;
        for (int x = left - radius; x < 0; x++) {
            row[x] = row[0];
        }
        for (int x = rest; x < vectors * LANES + radius; x++) {
            row[x] = row[rest - 1];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (job, BLOCK_ROWS / QUAD * vectors) {
        const int x = job % vectors * LANES, y = job / vectors * QUAD;
        FOR_UNROLLED (int row = top + BLOCK_ROWS; row < top + BLOCK_ROWS + QUAD; row++) {
            fetch_samples_soon(gaussians + position_in(octave, left + x, row + radius, from));
            fetch_samples_soon(gaussians + position_in(octave, left + x, row, to));
        }
        floatn sums[QUAD];
        blur_across(block + y * PITCH + x, taps, radius, sums);
        FOR_UNROLLED (int row = 0; row < QUAD; row++) {
            if (top + y + row < octave.height) {
                const uint position = position_in(octave, left + x, top + y + row, to);
                *(global floatn *)(gaussians + position) = sums[row];
                if (halve) {
                    write_halved(gaussians, octaves[index + 1], left + x, top + y + row, sums[row]);
                }
            }
        }
    }
}
