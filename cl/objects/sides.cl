// What the plane does on rays from a spot's centre: where it falls, and by how much.
#include "objects/peak.cl"

#define RAYS 16
#define RAY_STEPS 6
// In the spot's radii: where its own level is read, and where the rays start and end.
#define TOP_RING 0.4f
#define RAY_START 0.6f
#define RAY_END 1.75f
// A ray that falls by less than this share of the deepest stays high.
#define HIGH_SHARE 0.3f
// Edges lie on one circle if their distances are within this ratio.
#define CIRCLE_RATIO 1.18f

#define GREY_PARAMS global const uchar *grey, int grey_width, int grey_height, int grey_stride
#define GREY grey, grey_width, grey_height, grey_stride

// A turn and a quarter, so that the rays' y is their x a quarter further on.
constant float cosines[RAYS + RAYS / 4] = {1,         0.92388f,  0.70711f,  0.38268f, 0,
                                           -0.38268f, -0.70711f, -0.92388f, -1,       -0.92388f,
                                           -0.70711f, -0.38268f, 0,         0.38268f, 0.70711f,
                                           0.92388f,  1,         0.92388f,  0.70711f, 0.38268f};

INLINE float2 ray_heading(int ray)
{
    return (float2)(cosines[ray], cosines[ray + RAYS / 4]);
}

// Two neighbouring pixels, the first in the low byte. A CPU reads them at once.
INLINE int grey_pair(global const uchar *first)
{
#if ON_CPU
    typedef ushort __attribute__((aligned(1))) unaligned_pair;
    return *(global const unaligned_pair *)first;
#else
    return first[0] | first[1] << 8;
#endif
}

INLINE floatn greys_between(global const uchar *grey, const int *indexes, floatn right)
{
#define PAIR_OF_LANE(digit) grey_pair(grey + indexes[0x##digit])
    const intn pairs = (intn)(FOR_LANES(PAIR_OF_LANE));
    return to_floats(pairs & 0xff) * (1.0f - right) + to_floats(pairs >> 8) * right;
}

// Interpolated, on LANES rays from `ray` on.
INLINE floatn greys_on_rays(GREY_PARAMS, float2 centre, int ray, float distance)
{
    const floatn x = centre.x + distance * load_floats(constant, cosines + ray);
    const floatn y = centre.y + distance * load_floats(constant, cosines + ray + RAYS / 4);
    const floatn u = smaller(larger(x, 0.0f), grey_width - 1.01f);
    const floatn v = smaller(larger(y, 0.0f), grey_height - 1.01f);
    int indexes[LANES];
    store_lanes(to_ints(v) * grey_stride + to_ints(u), indexes);
    const floatn right = u - to_floats(to_ints(u)), down = v - to_floats(to_ints(v));
    const floatn upper = greys_between(grey, indexes, right);
    const floatn lower = greys_between(grey + grey_stride, indexes, right);
    return upper + down * (lower - upper);
}

INLINE void read_ring(GREY_PARAMS, float2 centre, float radius, float *greys)
{
#pragma unroll 1
    for (int ray = 0; ray < RAYS; ray += LANES) {
        store_lanes(greys_on_rays(GREY, centre, ray, radius), greys + ray);
    }
}

// Levels are grey levels, and distances the plane's pixels.
struct sides {
    float top; // the spot's own level
    float least_fall, mean_fall, most_fall;
    float radius;  // the mean distance of the edges, which are where the rays have fallen half way
    int high;      // rays that hardly fall
    int unseen;    // the same, but the frame ends too soon to tell
    int on_circle; // the most edges that lie on one circle
};

// Gives each ray's deepest fall and its edge. An edge before the ray's start is 0.
INLINE void walk_rays(GREY_PARAMS, float2 centre, float start, float step, float top, float sign,
                      float *falls, float *edges)
{
#pragma unroll 1
    for (int ray = 0; ray < RAYS; ray += LANES) {
        floatn profile[RAY_STEPS], fall = -INFINITY;
#pragma unroll 1
        for (int i = 0; i < RAY_STEPS; i++) {
            profile[i] = sign * (top - greys_on_rays(GREY, centre, ray, start + i * step));
            fall = larger(profile[i], fall);
        }
        floatn after = 0.0f, over = 0.0f, slope = 1.0f;
        for (int i = RAY_STEPS - 1; i > 0; i--) {
            const intn crosses = profile[i] >= 0.5f * fall;
            after = crosses ? start + i * step : after;
            over = crosses ? profile[i] - 0.5f * fall : over;
            slope = crosses ? profile[i] - profile[i - 1] : slope;
        }
        const floatn root = inverse_roots(larger(slope, 1e-6f));
        const floatn edge = after - step * over * root * root;
        store_lanes(fall, falls + ray);
        store_lanes(fall > 0.0f && profile[0] < 0.5f * fall ? edge : 0.0f, edges + ray);
    }
}

// Neighbours push a peak off its object's centre. This measures the edges from their own centre.
INLINE void centre_edges(float *edges, float start)
{
    float2 shift = 0.0f;
    for (int ray = 0; ray < RAYS; ray++) {
        shift += ray_heading(ray) * ((edges[ray] > 0.0f ? edges[ray] : start) * (2.0f / RAYS));
    }
    for (int ray = 0; ray < RAYS; ray++) {
        const float2 along = shift * ray_heading(ray);
        edges[ray] -= edges[ray] > 0.0f ? along.x + along.y : 0.0f;
    }
}

INLINE int count_on_circle(const float *edges)
{
    float counts[RAYS], most = 0.0f;
#pragma unroll 1
    for (int ray = 0; ray < RAYS; ray += LANES) {
        const floatn nearest = load_floats(private, edges + ray);
        floatn alike = 0.0f;
        for (int other = 0; other < RAYS; other++) {
            alike = edges[other] >= nearest && edges[other] < CIRCLE_RATIO * nearest ? alike + 1.0f
                                                                                     : alike;
        }
        store_lanes(alike, counts + ray);
    }
    for (int ray = 0; ray < RAYS; ray++) {
        most = counts[ray] > most ? counts[ray] : most;
    }
    return (int)most;
}

INLINE struct sides measure_sides(GREY_PARAMS, float2 centre, float radius, float sign)
{
    const float start = RAY_START * radius, end = RAY_END * radius + 1.0f;
    float tops[RAYS];
    read_ring(GREY, centre, TOP_RING * radius, tops);
    struct sides sides = {0.0f, INFINITY, 0.0f, -INFINITY};
    for (int ray = 0; ray < RAYS; ray++) {
        sides.top += tops[ray] * (1.0f / RAYS);
    }
    float falls[RAYS], edges[RAYS];
    walk_rays(GREY, centre, start, (end - start) * (1.0f / RAY_STEPS), sides.top, sign, falls,
              edges);
    for (int ray = 0; ray < RAYS; ray++) {
        sides.least_fall = falls[ray] < sides.least_fall ? falls[ray] : sides.least_fall;
        sides.most_fall = falls[ray] > sides.most_fall ? falls[ray] : sides.most_fall;
        sides.mean_fall += falls[ray] * (1.0f / RAYS);
        sides.radius += (edges[ray] > 0.0f ? edges[ray] : start) * (1.0f / RAYS);
    }
#pragma unroll 1
    for (int ray = 0; ray < RAYS; ray++) {
        if (falls[ray] < HIGH_SHARE * sides.most_fall) {
            const bool inside =
                lies_within(centre + end * ray_heading(ray), grey_width, grey_height);
            sides.high += inside;
            sides.unseen += !inside;
            edges[ray] = 0.0f;
        }
    }
    if (sides.high + sides.unseen == 0) {
        centre_edges(edges, start);
    }
    sides.on_circle = count_on_circle(edges);
    return sides;
}
