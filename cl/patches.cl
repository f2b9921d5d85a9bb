// Cuts each zone's patch from the frame, with a work-group for each zone. Places are found with
// integers, and every float is a plain product or sum, so all devices give the same bytes.
#include "lib/frame.cl"

#pragma OPENCL FP_CONTRACT OFF

#define PATCH_PIXELS (PATCH_SIDE * PATCH_SIDE)
// Along each side of a patch's pixel.
#define SAMPLES 4
// A place in the zone runs from 0 to SPAN each way, and samples lie at the odd ones.
#define SPAN (2 * SAMPLES * PATCH_SIDE)
// Along each side of the zone, for the contrast that every frame is checked for.
#define PROBES 6

struct cut_order {
    int due, shift[2];
};

struct cut {
    int fresh, contrast;
    uchar pixels[PATCH_PIXELS][3];
};

struct patch_map {
    int corners[4][2];
    ushort sources[PATCH_PIXELS];
};

constant float mixes[] = {MIXES};

// The same side of two opposite corners, `v` of the way down. It is still in parts of a pixel.
INLINE int down_side(global const struct patch_map *map, int top, int bottom, int axis, int v)
{
    return (map->corners[top][axis] * (SPAN - v) + map->corners[bottom][axis] * v) / SPAN;
}

// A line across the zone, as its two ends.
INLINE int4 line_at(global const struct patch_map *map, int v)
{
    return (int4)(down_side(map, 0, 3, 0, v), down_side(map, 0, 3, 1, v),
                  down_side(map, 1, 2, 0, v), down_side(map, 1, 2, 1, v));
}

INLINE int along(int from, int to, int u, int shift, int size)
{
    const int place = max(from * (SPAN - u) + to * u + shift * (SPAN * PIXEL_PARTS), 0);
    return min((int)((uint)place / (SPAN * PIXEL_PARTS)), size - 1);
}

// A float sample counts in 65535ths, and NaN is 0.
INLINE int whole_sample(global const uchar *frame, int offset, int stride, int part, int x, int y)
{
    const sample value = sample_of(row_of(frame, offset, stride, part, y), part, x);
#if SAMPLE_BYTES == 4
    return value > 0.0f ? (value < 1.0f ? (int)(value * 65535.0f) : 65535) : 0;
#else
    return value;
#endif
}

INLINE uchar level_of(int channel, int first, int second, int third)
{
    constant float *mix = mixes + 4 * channel;
    const float unit = (SAMPLE_BYTES == 4 ? 1.0f / 65535 : 1.0f) / (SAMPLES * SAMPLES);
    const float sum = mix[0] * first + mix[1] * second + mix[2] * third;
    return clamp((int)(sum * unit + mix[3] + 0.5f), 0, 255);
}

KERNEL cut_patches(FRAME_PARAMS, int width, int height, int frame_number,
                   global const struct patch_map *maps, global const struct cut_order *orders,
                   global struct cut *cuts)
{
    const int zone = get_group_id(0);
    global const struct patch_map *map = maps + zone;
    global struct cut *cut = cuts + zone;
    // The orders for a first frame are left over from another input.
    const int shift_x = frame_number ? orders[zone].shift[0] : 0;
    const int shift_y = frame_number ? orders[zone].shift[1] : 0;

    int contrast = 0, previous = 0;
    for (int i = 0; i < PROBES * PROBES; i++) {
        const int4 line = line_at(map, (2 * (i / PROBES) + 1) * SPAN / (2 * PROBES));
        const int u = (2 * (i % PROBES) + 1) * SPAN / (2 * PROBES);
        const int value =
            whole_sample(frame, offset0, stride0, 0, along(line.x, line.z, u, shift_x, width),
                         along(line.y, line.w, u, shift_y, height));
        contrast += i > 0 ? max(value - previous, previous - value) : 0;
        previous = value;
    }
    const bool fresh = frame_number == 0 || orders[zone].due || 2 * contrast < cut->contrast;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (group_place() == 0) {
        cut->fresh = fresh;
        cut->contrast = fresh ? contrast : cut->contrast;
    }

    FOR_EACH_JOB (i, fresh ? PATCH_PIXELS : 0) {
        const int source = map->sources[i];
        int first = 0, second = 0, third = 0;
        for (int row = 0; row < SAMPLES; row++) {
            const int4 line = line_at(map, 2 * (source / PATCH_SIDE * SAMPLES + row) + 1);
            FOR_UNROLLED (int column = 0; column < SAMPLES; column++) {
                const int u = 2 * (source % PATCH_SIDE * SAMPLES + column) + 1;
                const int x = along(line.x, line.z, u, shift_x, width);
                const int y = along(line.y, line.w, u, shift_y, height);
                first += whole_sample(frame, offset0, stride0, 0, x, y);
                second += whole_sample(frame, offset1, stride1, 1, x, y);
                third += whole_sample(frame, offset2, stride2, 2, x, y);
            }
        }
        for (int colour = 0; colour < 3; colour++) {
            cut->pixels[i][colour] = level_of(1 + colour, first, second, third);
        }
    }
}
