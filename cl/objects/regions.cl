// Regions are the 8-connected components of what stands out from the ground. The ground is a
// morphological opening, so it follows the light and ignores the objects.
//
// No pixel is labelled. A component is measured by tracing its outline from its first pixel: by
// Green's theorem that gives its area and centre, holes included, with no memory and no atomics.
#include "objects/list.cl"
#include "objects/sampling.cl"
#include "objects/tuning.h"

#define LEVEL_PARAMS                                                                               \
    global const float *ground, int ground_stride, global const struct noise *noise, float sign,   \
        float threshold
#define LEVELS ground, ground_stride, noise, sign, threshold

// The mask has a border of zeros, so that an outline is traced with no test for the frame's end.
#define MASK_STRIDE (stride + MASK_MARGIN)
#define MASK_INDEX(x, y) (((y) + 1) * MASK_STRIDE + MASK_MARGIN + (x))

typedef OF_LANES(char) charn;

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

#define SWELL_SAMPLES 4096
#define SWELL_BINS 256
#define SWELL_ZERO 128 // the bin of a pixel that is level with the ground

// One work-group. Grain in clumps as large as objects leaves no trace between neighbouring pixels,
// but it shows in how unevenly the lowest pixels lie above the ground.
KERNEL measure_swell(INPUT_PARAMS, global const float *ground, int ground_stride, float sign,
                     global struct noise *noise)
{
    local uint rises[SWELL_BINS];
    clear_local(rises, SWELL_BINS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (i, SWELL_SAMPLES) {
        const int2 at = scatter(i, width, height);
        const float under = ground[at.y / GROUND_BLOCK * ground_stride + at.x / GROUND_BLOCK];
        const int rise = (int)(sign * (bytes[at.y * stride + at.x] - under));
        tally(rises + clamp(rise + SWELL_ZERO, 0, SWELL_BINS - 1), 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        const float low = quantile(rises, SWELL_BINS, LOW_SHARE);
        const float spread = low - quantile(rises, SWELL_BINS, LOWEST_SHARE);
        const float white = 255.0f * WHITE_SPREAD * noise->white;
        const float coarse = max(spread * spread - white * white, 1e-6f);
        const float deviation = coarse * inverse_root(coarse) * (1.0f / GRAIN_SPREAD / 255);
        noise->swell = (low - SWELL_ZERO) * (1.0f / 255) + SWELL_REACH * min(deviation, MOST_GRAIN);
    }
}

// How far beyond the ground a pixel must be, in grey levels. An opening follows the noise's
// troughs, about half a deviation below the true ground.
INLINE float margin(LEVEL_PARAMS)
{
    const float clumped = REGION_MARGIN * (noise->grain - noise->white);
    const float least = max(max(threshold, clumped), 2.0f * noise->white) + 0.5f * noise->white;
    return 255.0f * max(least, noise->swell);
}

INLINE global const float *ground_at(LEVEL_PARAMS, int x, int y)
{
    return ground + (uint)y / GROUND_BLOCK * ground_stride + (uint)x / GROUND_BLOCK;
}

KERNEL mark(INPUT_PARAMS, LEVEL_PARAMS, global uchar *marks)
{
    const float least = margin(LEVELS);
    EACH_VECTOR (x, y) {
        global const float *blocks = ground_at(LEVELS, x, y);
#define GROUND_OF_LANE(digit) blocks[0x##digit / GROUND_BLOCK]
        const floatn under = (floatn)(FOR_LANES(GROUND_OF_LANE));
        const intn marked = sign * (read_vector(INPUT, y * stride + x) - under) > least;
        *(global ucharn *)(marks + y * stride + x) = to_bytes(marked & 255);
    }
}

// Any x: borders replicate. A mark is 1.
INLINE ucharn marks_at(INPUT_PARAMS, int row, int x, bool inside)
{
    return (inside ? load_bytes(bytes + row + x) : to_bytes(read_vector_at(INPUT, row, x))) &
           (uchar)1;
}

INLINE ucharn count_votes(INPUT_PARAMS, int x, int y, bool inside)
{
    ucharn votes = marks_at(INPUT, y * stride, x, true);
    FOR_UNROLLED (int i = -1; i <= 1; i++) {
        const int row = row_start(INPUT, y + i);
        const ucharn middle = marks_at(INPUT, row, x, true);
        const ucharn sum = marks_at(INPUT, row, x - 1, inside) + middle + middle +
                           marks_at(INPUT, row, x + 1, inside);
        votes += i ? sum : sum + sum;
    }
    return votes;
}

// Neighbours vote with the weights 1 2 1 on each axis, and a tie leaves the pixel as it is. That
// removes specks and pinholes, but keeps corners, and lines and gaps one pixel wide.
KERNEL vote(INPUT_PARAMS, global char *bordered_mask)
{
    EACH_VECTOR (x, y) {
        global charn *out = (global charn *)(bordered_mask + MASK_INDEX(x, y));
        if (x > 0 && x + LANES < width) {
            *out = count_votes(INPUT, x, y, true) > (uchar)8;
        } else {
            const ucharn in_row = to_bytes((x + LANE_NUMBERS < width) & 255);
            *out = (count_votes(INPUT, x, y, false) & in_row) > (uchar)8;
        }
    }
}

#define MASK_PARAMS global const uchar *mask, int width, int height, int stride
#define MASK mask, width, height, stride

INLINE bool in_frame(MASK_PARAMS, int2 pixel)
{
    return (uint)pixel.x < (uint)width && (uint)pixel.y < (uint)height;
}

// One side of a pixel on an outline. All three are offsets in the mask.
struct edge {
    int inner; // the pixel, from the outline's first
    int ahead, out;
};

// The turns cannot be foreseen, so they are sets of bits and not branches.
INLINE struct edge next_edge(global const uchar *first, struct edge edge)
{
    const int turns_out = (char)first[edge.inner + edge.ahead + edge.out];
    const int goes_on = ~turns_out & (char)first[edge.inner + edge.ahead];
    const int turns_in = ~(turns_out | goes_on);
    return (struct edge){edge.inner + (~turns_in & edge.ahead) + (turns_out & edge.out),
                         (turns_out & edge.out) | (goes_on & edge.ahead) | (turns_in & -edge.out),
                         (turns_out & -edge.ahead) | (goes_on & edge.out) |
                             (turns_in & edge.ahead)};
}

// Each run of pixels adds the offset of its end, less that of its start.
INLINE uint area_of(struct edge edge)
{
    return (-(edge.out == 1) & (edge.inner + 1)) - (-(edge.out == -1) & edge.inner);
}

// The area inside an outline; or 0 if `first` is not its component's first pixel after all, or if
// the outline is longer than `longest`. Going both ways at once soon finds an earlier pixel.
INLINE int trace_area(global const uchar *first, int mask_stride, int longest)
{
    struct edge down = {0, mask_stride, -1}, right = {0, 1, -mask_stride};
    uint area = 0;
    for (int length = 2; length <= longest && (down.inner | right.inner) >= 0; length += 2) {
        area += area_of(down) + area_of(right);
        down = next_edge(first, down);
        // An outline has an even number of edges, so the two meet without passing.
        if (down.inner == right.inner && down.out == right.out) {
            return area;
        }
        right = next_edge(first, right);
    }
    return 0;
}

// Whether a region ends here because the ground rises, and not because the plane falls.
INLINE bool is_seam(global const uchar *grey, LEVEL_PARAMS, MASK_PARAMS, int2 inner, int2 outwards)
{
    const int2 outer = inner + outwards, beyond = inner + GROUND_BLOCK * outwards;
    if (!in_frame(MASK, beyond)) {
        return false;
    }
    const float under = *ground_at(LEVELS, inner.x, inner.y), least = margin(LEVELS);
    const float rise = sign * (*ground_at(LEVELS, beyond.x, beyond.y) - under);
    const float level = sign * (grey[outer.y * stride + outer.x] - under);
    return (level > least) | ((4.0f * rise > least) & (2.0f * level > least));
}

struct outline {
    float2 moments; // twice the sums of x and y, from the first pixel's top left corner
    int length;
    int seams;
};

// Traces anticlockwise, from the top left corner of a component's first pixel.
INLINE struct outline trace(global const uchar *grey, LEVEL_PARAMS, MASK_PARAMS, int2 first)
{
    struct outline outline = {0};
    struct edge edge = {0, MASK_STRIDE, -1};
    int x = 0, y = 0; // of the corner
    do {
        const int dx = (edge.ahead == 1) - (edge.ahead == -1);
        const int dy = (edge.ahead > 1) - (edge.ahead < -1);
        const int2 inner =
            (int2)(first.x + x + ((dx + dy - 1) >> 1), first.y + y + ((dy - dx - 1) >> 1));
        outline.seams += is_seam(grey, LEVELS, MASK, inner, (int2)(-dy, dx));
        outline.moments += (float2)(-x * x * dy, y * y * dx);
        outline.length++;
        x += dx;
        y += dy;
        edge = next_edge(mask + MASK_INDEX(first.x, first.y), edge);
    } while (x | y);
    return outline;
}

// The pixels that are set, though none of their neighbours that come before them is.
INLINE uint may_be_first(MASK_PARAMS, int x, int y)
{
    global const uchar *own = mask + MASK_INDEX(x, y), *above = own - MASK_STRIDE;
    const ucharn before =
        load_bytes(own - 1) | load_bytes(above - 1) | load_bytes(above) | load_bytes(above + 1);
    return lane_bits(to_ints(OF_LANES(as_char)(load_bytes(own) & ~before)));
}

KERNEL count_regions(INPUT_PARAMS, LEVEL_PARAMS, global const uchar *mask, int least_area,
                     int most_area, LIST_PARAMS)
{
    int place;
    if (!begin_row(LIST, height, &place)) {
        return;
    }
    const int2 part = part_of_row(width, LANES);
    for (int x = part.x; x < part.y; x += LANES) {
        for (uint lanes = may_be_first(MASK, x, launch_place()); lanes;) {
            const int2 first = (int2)(x + take_lane(&lanes), launch_place());
            const int area =
                trace_area(mask + MASK_INDEX(first.x, first.y), MASK_STRIDE, 4 * most_area);
            if (area < least_area || area > most_area) {
                continue;
            }
            // Something too large to count becomes ground, all but its rim and its tips. Those
            // pieces are known by their seams.
            const struct outline outline = trace(bytes, LEVELS, MASK, first);
            if (5 * outline.seams > outline.length) {
                continue;
            }
            const float root = inverse_root(area);
            const float2 centre =
                clamp(convert_float2(first) + 0.5f * outline.moments * root * root - 0.5f,
                      (float2)0.0f, (float2)(width - 1, height - 1));
            const float diameter = M_2_SQRTPI_F * area * root;
            add_object(LIST, (struct object){centre.x, centre.y, diameter}, &place);
        }
    }
}
