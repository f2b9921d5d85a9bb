// What the plane does on rays from a spot's centre: where it falls, and by how much.
#include "objects/lanes.cl"
#include "objects/tuning.h"

#define RAYS 16
#define RAY_STEPS MOST_PLACES

// A turn and a quarter, so that the rays' y is their x a quarter further on.
constant float cosines[RAYS + RAYS / 4] = {1,         0.92388f,  0.70711f,  0.38268f, 0,
                                           -0.38268f, -0.70711f, -0.92388f, -1,       -0.92388f,
                                           -0.70711f, -0.38268f, 0,         0.38268f, 0.70711f,
                                           0.92388f,  1,         0.92388f,  0.70711f, 0.38268f};

#define EACH_RAY(ray) _Pragma("unroll 1") for (int ray = 0; ray < RAYS; ray++)

INLINE struct xy ray_heading(int ray)
{
    return (struct xy){cosines[ray], cosines[ray + RAYS / 4]};
}

// Levels are grey levels, and distances the plane's pixels.
struct sides {
    floatn top; // the spot's own level
    floatn least_fall, mean_fall, most_fall;
    floatn radius; // the mean distance of the edges, which are where the rays have fallen half way
    floatn high;   // rays that hardly fall
    floatn unseen; // the same, but the frame ends too soon to tell
    floatn on_circle; // the most edges that lie on one circle
    intn free;        // whether it falls on every side
};

// Returns the ray's deepest fall, and gives its edge. An edge before the ray's start is 0. `top` is
// in GREY_PARTS, and `flip` has all its bits set for a dark spot.
INLINE floatn walk_ray(GREY_PARAMS, struct fixed_xy centre, int ray, floatn start, floatn step,
                       shortn top, short flip, floatn *edge)
{
    const struct fixed_xy stride = to_fixed_xy(ray_heading(ray), step);
    struct fixed_xy places[RAY_STEPS] = {stepped(centre, to_fixed_xy(ray_heading(ray), start), 1)};
    FOR_UNROLLED (int i = 1; i < RAY_STEPS; i++) {
        places[i] = stepped(places[i - 1], stride, 1);
    }
    shortn profile[RAY_STEPS], fall = SHRT_MIN;
    greys_between(GREY, places, RAY_STEPS, profile);
    FOR_UNROLLED (int i = 0; i < RAY_STEPS; i++) {
        profile[i] = (top ^ flip) - (profile[i] ^ flip);
        fall = profile[i] > fall ? profile[i] : fall;
    }
    const shortn half_fall = fall - (fall >> 1);
    shortn steps = 0, before = 0, after = GREY_PARTS;
    FOR_UNROLLED (int i = RAY_STEPS - 1; i > 0; i--) {
        const shortn crosses = profile[i] >= half_fall;
        steps = crosses ? (short)i : steps;
        before = crosses ? profile[i - 1] : before;
        after = crosses ? profile[i] : after;
    }
    const floatn deepest = to_floats(to_ints(fall)), past = to_floats(to_ints(after));
    const floatn rise = larger(past - to_floats(to_ints(before)), 1.0f);
    const floatn crossing = to_floats(to_ints(steps)) - (past - 0.5f * deepest) * inverses(rise);
    const shortn falls = (fall > (short)0) & (profile[0] < half_fall);
    *edge = to_ints(falls) ? start + crossing * step : 0.0f;
    return deepest * (1.0f / GREY_PARTS);
}

// The bits of positive floats are in their order, so one unsigned comparison tests a range.
INLINE floatn count_on_circle(const floatn *edges)
{
    typedef OF_LANES(uint) uintn;
    intn most = 0;
    EACH_RAY (ray) {
        const floatn nearest = larger(edges[ray], 0.0f);
        const uintn first = OF_LANES(as_uint)(nearest);
        const uintn range = OF_LANES(as_uint)(CIRCLE_RATIO * nearest) - first;
        intn alike = 0;
        FOR_UNROLLED (int other = 0; other < RAYS; other++) {
            alike = OF_LANES(as_uint)(edges[other]) - first < range ? alike + 1 : alike;
        }
        most = alike > most ? alike : most;
    }
    return to_floats(most);
}

// In GREY_PARTS. Each turn takes four rays at right angles.
INLINE intn sum_of_ring(GREY_PARAMS, struct fixed_xy centre, floatn radius)
{
    intn sum = 0;
#pragma unroll 1
    for (int ray = 0; ray < RAYS / 4; ray++) {
        const struct fixed_xy out = to_fixed_xy(ray_heading(ray), radius), side = {-out.y, out.x};
        const struct fixed_xy places[4] = {stepped(centre, out, 1), stepped(centre, out, -1),
                                           stepped(centre, side, 1), stepped(centre, side, -1)};
        shortn values[4];
        greys_between(GREY, places, 4, values);
        FOR_UNROLLED (int i = 0; i < 4; i++) {
            sum += to_ints(values[i]);
        }
    }
    return sum;
}

INLINE struct sides measure_sides(GREY_PARAMS, struct xy centre, floatn radius, float sign)
{
    const floatn start = RAY_START * radius, end = RAY_END * radius + 1.0f;
    const struct fixed_xy fixed_centre = to_fixed_xy(centre, 1.0f);
    const intn ring = sum_of_ring(GREY, fixed_centre, TOP_RING * radius);
    const shortn top = to_shorts((ring + RAYS / 2) / RAYS);
    struct sides sides = {to_floats(ring) * (1.0f / RAYS / GREY_PARTS), INFINITY, 0.0f, -INFINITY};
    floatn falls[RAYS], edges[RAYS];
    struct xy shift = {0.0f, 0.0f}; // of the edges' own centre
    EACH_RAY (ray) {
        floatn edge;
        falls[ray] = walk_ray(GREY, fixed_centre, ray, start, (end - start) * (1.0f / RAY_STEPS),
                              top, sign < 0.0f ? ~0 : 0, &edge);
        edges[ray] = edge;
        sides.least_fall = smaller(falls[ray], sides.least_fall);
        sides.most_fall = larger(falls[ray], sides.most_fall);
        sides.mean_fall += falls[ray] * (1.0f / RAYS);
        const floatn share = (edge > 0.0f ? edge : start) * (1.0f / RAYS);
        sides.radius += share;
        shift = moved(shift, ray_heading(ray), 2.0f * share);
    }
    sides.free = sides.least_fall >= HIGH_SHARE * sides.most_fall;
    EACH_RAY (ray) {
        const intn high = falls[ray] < HIGH_SHARE * sides.most_fall;
        const intn seen =
            lies_within(moved(centre, ray_heading(ray), end), grey_width, grey_height, 0.0f);
        sides.high = count_if(high && seen, sides.high);
        sides.unseen = count_if(high && !seen, sides.unseen);
        // Neighbours push a peak off its object's centre.
        const floatn centred = edges[ray] - dot_product(shift, ray_heading(ray));
        edges[ray] = high ? 0.0f : sides.free && edges[ray] > 0.0f ? centred : edges[ray];
    }
    sides.on_circle = count_on_circle(edges);
    return sides;
}
