// Cuts patches of one size from the frame, with a work-group for each. Places are found with
// integers, and every float is a plain product or sum, so all devices give the same bytes.
#include "lib/frame.cl"

#pragma OPENCL FP_CONTRACT OFF

#define PATCH_PIXELS (PATCH_WIDTH * PATCH_HEIGHT)
// SAMPLES are taken along each side of a patch's pixel.
// In the patch, u runs from 0 to SPAN_U and v from 0 to SPAN_V. Samples lie at the odd ones.
#define SPAN_U (2 * SAMPLES * PATCH_WIDTH)
#define SPAN_V (2 * SAMPLES * PATCH_HEIGHT)
#define PLACE_PARTS (SPAN_U * PIXEL_PARTS)
// Along each side of the patch, for the contrast that every frame is checked for.
#define PROBES 6

// These match src/model/patch.h and src/ops/patch_map.h.
struct request_in {
    int due, shift[2];
};

struct result_out {
    int fresh, contrast;
    uchar pixels[PATCH_PIXELS][3];
};

struct map_in {
    int corners[4][2];
    ushort sources[PATCH_PIXELS];
};

constant float mixes[] = {MIXES};

INLINE int2 corner(global const struct map_in *map, int index)
{
    return (int2)(map->corners[index][0], map->corners[index][1]);
}

// `span` times the point that is `part` of `span` along the way.
INLINE int2 between(int2 from, int2 to, int part, int span)
{
    return from * (span - part) + to * part;
}

// In PLACE_PARTS of a pixel.
INLINE int2 place_of(global const struct map_in *map, int2 shift, int u, int v)
{
    const int2 left = between(corner(map, 0), corner(map, 3), v, SPAN_V) / SPAN_V;
    const int2 right = between(corner(map, 1), corner(map, 2), v, SPAN_V) / SPAN_V;
    return between(left, right, u, SPAN_U) + shift * PLACE_PARTS;
}

INLINE int pixel_at(int place, int size)
{
    return min((int)((uint)max(place, 0) / PLACE_PARTS), size - 1);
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

// One of the PROBES by PROBES samples that are spread evenly over the patch, row by row.
INLINE int probe(global const uchar *frame, int offset, int stride, int width, int height,
                 global const struct map_in *map, int2 shift, int index)
{
    const int2 place = place_of(map, shift, (2 * (index % PROBES) + 1) * SPAN_U / (2 * PROBES),
                                (2 * (index / PROBES) + 1) * SPAN_V / (2 * PROBES));
    return whole_sample(frame, offset, stride, 0, pixel_at(place.x, width),
                        pixel_at(place.y, height));
}

INLINE uchar level_of(int channel, int first, int second, int third)
{
    constant float *mix = mixes + 4 * channel;
    const float unit = (SAMPLE_BYTES == 4 ? 1.0f / 65535 : 1.0f) / (SAMPLES * SAMPLES);
    const float sum = mix[0] * first + mix[1] * second + mix[2] * third;
    return clamp((int)(sum * unit + mix[3] + 0.5f), 0, 255);
}

KERNEL cut_patches(FRAME_PARAMS, int width, int height, int frame_number,
                   global const struct map_in *maps, global const struct request_in *requests,
                   global struct result_out *results)
{
    const int patch = get_group_id(0);
    global const struct map_in *map = maps + patch;
    global struct result_out *result = results + patch;
    // The requests for a first frame are left over from another input.
    const int2 shift =
        frame_number ? (int2)(requests[patch].shift[0], requests[patch].shift[1]) : 0;

    // The first probe is taken before the loop, so that the loop has no branch. Debian 13's PoCL
    // aborts ("did not reach a fixpoint") if `previous` is used on only one side of one.
    int contrast = 0;
    int previous = probe(frame, offset0, stride0, width, height, map, shift, 0);
    for (int i = 1; i < PROBES * PROBES; i++) {
        const int value = probe(frame, offset0, stride0, width, height, map, shift, i);
        contrast += max(value - previous, previous - value);
        previous = value;
    }
    const bool fresh = frame_number == 0 || requests[patch].due || 2 * contrast < result->contrast;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (group_place() == 0) {
        result->fresh = fresh;
        if (fresh) {
            result->contrast = contrast;
        }
    }

    FOR_EACH_JOB (i, fresh ? PATCH_PIXELS : 0) {
        const int u = 2 * SAMPLES * (map->sources[i] % PATCH_WIDTH) + 1;
        const int v = 2 * SAMPLES * (map->sources[i] / PATCH_WIDTH) + 1;
        // Within one pixel of the patch, the samples are as good as evenly spaced.
        const int2 start = place_of(map, shift, u, v);
        const int2 across =
            2 *
            between(corner(map, 1) - corner(map, 0), corner(map, 2) - corner(map, 3), v, SPAN_V) /
            SPAN_V;
        const int2 down =
            2 *
            between(corner(map, 3) - corner(map, 0), corner(map, 2) - corner(map, 1), u, SPAN_U) /
            SPAN_V;
        int first = 0, second = 0, third = 0;
        for (int row = 0; row < SAMPLES; row++) {
            FOR_UNROLLED (int column = 0; column < SAMPLES; column++) {
                const int x = pixel_at(start.x + row * down.x + column * across.x, width);
                const int y = pixel_at(start.y + row * down.y + column * across.y, height);
                first += whole_sample(frame, offset0, stride0, 0, x, y);
                second += whole_sample(frame, offset1, stride1, 1, x, y);
                third += whole_sample(frame, offset2, stride2, 2, x, y);
            }
        }
        for (int colour = 0; colour < 3; colour++) {
            result->pixels[i][colour] = level_of(1 + colour, first, second, third);
        }
    }
}
