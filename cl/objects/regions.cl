// Regions are the 8-connected components of what stands out from the ground. The ground is a
// morphological opening, so it follows the light and ignores the objects.
//
// No pixel is labelled. A component is measured by tracing its outline from its first pixel: by
// Green's theorem that gives its area and centre, holes included, with no memory and no atomics.
#include "lib/float_plane.cl"
#include "objects/list.cl"

// In deviations. The vote removes white noise that passes the margin, but not grain in clumps.
#define CLUMP_MARGIN 5.0f

#define LEVEL_PARAMS                                                                               \
    global const float *ground, int ground_stride, global const struct noise *noise, float sign,   \
        float threshold
#define LEVELS ground, ground_stride, noise, sign, threshold

// The maximum (`sign` 1) or minimum (-1) of `count` samples, from each pixel on by (dx, dy).
KERNEL min_or_max(INPUT_PARAMS, global float *out, int out_width, int out_height, int out_stride,
                  int dx, int dy, int count, float sign)
{
    EACH_STEP (x, y, LANES, out_width, out_height) {
        floatn most = -INFINITY;
        for (int i = 0; i < count; i++) {
            most = larger(sign * read_vector_at(INPUT, row_start(INPUT, y + i * dy), x + i * dx),
                          most);
        }
        store_lanes(sign * most, out + y * out_stride + x);
    }
}

// How far beyond the ground a pixel must be, in grey levels. An opening follows the noise's
// troughs, about half a deviation below the true ground.
INLINE float margin(LEVEL_PARAMS)
{
    const float clumped = CLUMP_MARGIN * (noise->grain - noise->white);
    return 255.0f * (max(max(threshold, clumped), 2.0f * noise->white) + 0.5f * noise->white);
}

INLINE global const float *ground_at(LEVEL_PARAMS, int x, int y)
{
    return ground + y / GROUND_BLOCK * ground_stride + x / GROUND_BLOCK;
}

KERNEL mark(INPUT_PARAMS, LEVEL_PARAMS, global uchar *marks)
{
    const float least = margin(LEVELS);
    EACH_VECTOR (x, y) {
        global const float *blocks = ground_at(LEVELS, x, y);
#define GROUND_OF_LANE(digit) blocks[0x##digit / GROUND_BLOCK]
        const floatn under = 255.0f * (floatn)(FOR_LANES(GROUND_OF_LANE));
        const intn marked = sign * (read_vector(INPUT, y * stride + x) - under) > least;
        *(global ucharn *)(marks + y * stride + x) = to_bytes(marked & 255);
    }
}

// Neighbours vote with the weights 1 2 1 on each axis, and a tie leaves the pixel as it is. That
// removes specks and pinholes, but keeps corners, and lines and gaps one pixel wide.
KERNEL vote(INPUT_PARAMS, global uchar *mask)
{
    EACH_VECTOR (x, y) {
        floatn votes = read_vector(INPUT, y * stride + x);
        for (int i = -1; i <= 1; i++) {
            const int row = row_start(INPUT, y + i);
            votes += (i ? 1.0f : 2.0f) *
                     (read_vector_at(INPUT, row, x - 1) + 2.0f * read_vector(INPUT, row + x) +
                      read_vector_at(INPUT, row, x + 1));
        }
        *(global ucharn *)(mask + y * stride + x) = to_bytes((votes > 8 * 255.0f) & 255);
    }
}

#define MASK_PARAMS global const uchar *mask, int width, int height, int stride
#define MASK mask, width, height, stride

INLINE bool in_frame(MASK_PARAMS, int2 pixel)
{
    return (uint)pixel.x < (uint)width && (uint)pixel.y < (uint)height;
}

INLINE bool is_set(MASK_PARAMS, int2 pixel)
{
    return in_frame(MASK, pixel) && mask[pixel.y * stride + pixel.x];
}

struct outline {
    int area;
    float2 moments; // twice the sums of x and y, from the first pixel's top left corner
    int length;
    int seams;
};

// Whether a region ends here because the ground rises, and not because the plane falls.
INLINE bool is_seam(global const uchar *grey, LEVEL_PARAMS, MASK_PARAMS, int2 inner, int2 outwards)
{
    const int2 outer = inner + outwards, beyond = inner + GROUND_BLOCK * outwards;
    if (!in_frame(MASK, beyond)) {
        return false;
    }
    const float under = 255.0f * *ground_at(LEVELS, inner.x, inner.y), least = margin(LEVELS);
    const float rise = sign * (255.0f * *ground_at(LEVELS, beyond.x, beyond.y) - under);
    const float level = sign * (grey[outer.y * stride + outer.x] - under);
    return level > least || (4.0f * rise > least && 2.0f * level > least);
}

// Traces anticlockwise between the pixels, from the top left corner of `first`. Returns false if
// that is not its component's first pixel after all, or if the outline passes `longest`.
INLINE bool trace(global const uchar *grey, LEVEL_PARAMS, MASK_PARAMS, int2 first, int longest,
                  struct outline *outline)
{
    int2 corner = 0, heading = (int2)(0, 1);
    do {
        const int2 inwards = (int2)(heading.y, -heading.x);
        const int2 inner = first + corner + ((heading + inwards - 1) >> 1), outer = inner - inwards;
        if (inner.y * stride + inner.x < first.y * stride + first.x ||
            ++outline->length > longest) {
            return false;
        }
        outline->seams += is_seam(grey, LEVELS, MASK, inner, -inwards);
        outline->area -= corner.x * heading.y;
        outline->moments += convert_float2(corner * corner * (int2)(-heading.y, heading.x));
        corner += heading;
        if (is_set(MASK, outer + heading)) {
            heading = -inwards;
        } else if (!is_set(MASK, inner + heading)) {
            heading = inwards;
        }
    } while (corner.x || corner.y);
    return true;
}

// Whether a pixel is set, and none of its neighbours that come before it.
INLINE bool may_be_first(MASK_PARAMS, int2 pixel)
{
    return is_set(MASK, pixel) && !is_set(MASK, pixel - (int2)(1, 0)) &&
           !is_set(MASK, pixel - (int2)(1, 1)) && !is_set(MASK, pixel - (int2)(0, 1)) &&
           !is_set(MASK, pixel - (int2)(-1, 1));
}

// Whether any of 16 pixels is set below one that is not.
INLINE bool has_top_edge(MASK_PARAMS, int x, int y)
{
    global const uint4 *words = (global const uint4 *)(mask + y * stride + x);
    const uint4 tops = y ? words[0] & ~words[-stride / 16] : words[0];
    return (tops.x | tops.y | tops.z | tops.w) != 0;
}

KERNEL count_regions(INPUT_PARAMS, LEVEL_PARAMS, global const uchar *mask, int least_area,
                     int most_area, LIST_PARAMS)
{
    int place;
    if (!begin_row(LIST, height, &place)) {
        return;
    }
    for (int2 pixel = (int2)(0, launch_place()); pixel.x < width; pixel.x++) {
        if (pixel.x % 16 == 0 && !has_top_edge(MASK, pixel.x, pixel.y)) {
            pixel.x += 15;
            continue;
        }
        struct outline outline = {0};
        // Something too large to count becomes ground, all but its rim and its tips. Those pieces
        // are known by their seams.
        if (!may_be_first(MASK, pixel) ||
            !trace(bytes, LEVELS, MASK, pixel, 4 * most_area, &outline) ||
            outline.area < least_area || outline.area > most_area ||
            5 * outline.seams > outline.length) {
            continue;
        }
        const float root = inverse_root(outline.area);
        const float2 centre =
            clamp(convert_float2(pixel) + 0.5f * outline.moments * root * root - 0.5f, (float2)0.0f,
                  (float2)(width - 1, height - 1));
        add_object(LIST, (struct object){centre.x, centre.y, M_2_SQRTPI_F * outline.area * root},
                   &place);
    }
}
