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

// Where the rays of each lane's spot lie.
struct star {
    struct fixed_xy centre;
    floatn start, step;
    bool inside; // whether the plane holds them all, as it mostly does
};

INLINE void find_grey_square(GREY_PARAMS, struct star star, struct fixed_xy place,
                             struct squares *squares, int i)
{
    if (!star.inside) {
        place = nearest_inside(place, grey_width, grey_height);
    }
    find_square(squares, i, place, grey_stride, 1);
}

// Returns the ray's deepest fall, and gives its edge. An edge before the ray's start is 0. `top` is
// in GREY_PARTS, and `flip` has all its bits set for a dark spot.
INLINE floatn walk_ray(GREY_PARAMS, struct star star, int ray, shortn top, short flip, floatn *edge)
{
    const struct fixed_xy stride = to_fixed_xy(ray_heading(ray), star.step);
    struct fixed_xy place = stepped(star.centre, to_fixed_xy(ray_heading(ray), star.start), 1);
    struct squares squares;
    EACH_PLACE (i, RAY_STEPS) {
        find_grey_square(GREY, star, place, &squares, i);
        place = stepped(place, stride, 1);
    }
    shortn profile[RAY_STEPS], fall = SHRT_MIN;
    greys_between(GREY, &squares, RAY_STEPS, profile);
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
    *edge = to_ints(falls) ? star.start + crossing * star.step : 0.0f;
    return deepest * (1.0f / GREY_PARTS);
}

// `edges` are not negative, so one unsigned comparison tests a range.
INLINE floatn count_on_circle(const shortn *edges)
{
    shortn most = 0;
    EACH_RAY (ray) {
        const shortn range = between(0, edges[ray], (short)((CIRCLE_RATIO - 1.0f) * SHRT_MAX));
        shortn alike = 0;
        FOR_UNROLLED (int other = 0; other < RAYS; other++) {
            const shortn beyond = edges[other] - edges[ray];
            const shortn near = OF_LANES(as_ushort)(beyond) < OF_LANES(as_ushort)(range);
            alike = near ? alike + (short)1 : alike;
        }
        most = alike > most ? alike : most;
    }
    return to_floats(to_ints(most));
}

// In GREY_PARTS. Each turn takes four rays at right angles.
INLINE intn sum_of_ring(GREY_PARAMS, struct star star, floatn radius)
{
    intn sum = 0;
#pragma unroll 1
    for (int ray = 0; ray < RAYS / 4; ray++) {
        struct fixed_xy out = to_fixed_xy(ray_heading(ray), radius);
        struct squares squares;
        EACH_PLACE (i, 4) {
            find_grey_square(GREY, star, stepped(star.centre, out, 1), &squares, i);
            out = (struct fixed_xy){-out.y, out.x};
        }
        shortn values[4];
        greys_between(GREY, &squares, 4, values);
        FOR_UNROLLED (int i = 0; i < 4; i++) {
            sum += to_ints(values[i]);
        }
    }
    return sum;
}

INLINE struct sides measure_sides(GREY_PARAMS, struct xy centre, floatn radius, float sign)
{
    const floatn start = RAY_START * radius, end = RAY_END * radius + 1.0f;
    const intn inside = lies_within(centre, grey_width, grey_height, end + 1.0f);
    const struct star star = {to_fixed_xy(centre, 1.0f), start, (end - start) * (1.0f / RAY_STEPS),
                              lane_bits(inside) == ALL_LANES};
    const intn ring = sum_of_ring(GREY, star, TOP_RING * radius);
    const shortn top = to_shorts((ring + RAYS / 2) / RAYS);
    struct sides sides = {to_floats(ring) * (1.0f / RAYS / GREY_PARTS), INFINITY, 0.0f, -INFINITY};
    floatn falls[RAYS], edges[RAYS];
    struct xy shift = {0.0f, 0.0f}; // of the edges' own centre
    EACH_RAY (ray) {
        floatn edge;
        falls[ray] = walk_ray(GREY, star, ray, top, sign < 0.0f ? ~0 : 0, &edge);
        edges[ray] = edge;
        sides.least_fall = smaller(falls[ray], sides.least_fall);
        sides.most_fall = larger(falls[ray], sides.most_fall);
        sides.mean_fall += falls[ray] * (1.0f / RAYS);
        const floatn share = (edge > 0.0f ? edge : start) * (1.0f / RAYS);
        sides.radius += share;
        shift = moved(shift, ray_heading(ray), 2.0f * share);
    }
    sides.free = sides.least_fall >= HIGH_SHARE * sides.most_fall;
    // A centred edge is less than four rays' lengths away.
    const floatn parts = (SHRT_MAX / 4) * inverses(end);
    shortn distances[RAYS];
    EACH_RAY (ray) {
        const intn high = falls[ray] < HIGH_SHARE * sides.most_fall;
        sides.high = count_if(high, sides.high);
        if (!star.inside) {
            const struct xy tip = moved(centre, ray_heading(ray), end);
            const intn seen = lies_within(tip, grey_width, grey_height, 0.0f);
            sides.unseen = count_if(high && !seen, sides.unseen);
        }
        // Neighbours push a peak off its object's centre.
        const floatn centred = edges[ray] - dot_product(shift, ray_heading(ray));
        const floatn edge = sides.free && edges[ray] > 0.0f ? larger(centred, 0.0f) : edges[ray];
        distances[ray] = to_shorts(high ? 0 : to_ints(edge * parts));
    }
    sides.high -= sides.unseen;
    sides.on_circle = count_on_circle(distances);
    return sides;
}
