// What the plane does on rays from a spot's centre: where it falls, and by how much.
#include "objects/lanes.cl"
#include "objects/tuning.h"

#define RAYS 16
#define RAY_STEPS 6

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

INLINE floatn grey_on_ray(GREY_PARAMS, struct xy centre, int ray, floatn distance)
{
    return grey_between(GREY, moved(centre, ray_heading(ray), distance));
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

// Returns the ray's deepest fall, and gives its edge. An edge before the ray's start is 0.
INLINE floatn walk_ray(GREY_PARAMS, struct xy centre, int ray, floatn start, floatn step,
                       floatn top, float sign, floatn *edge)
{
    floatn profile[RAY_STEPS], fall = -INFINITY;
    FOR_UNROLLED (int i = 0; i < RAY_STEPS; i++) {
        profile[i] = sign * (top - grey_on_ray(GREY, centre, ray, start + (float)i * step));
        fall = larger(profile[i], fall);
    }
    floatn steps = 0.0f, before = 0.0f, after = 1.0f;
    FOR_UNROLLED (int i = RAY_STEPS - 1; i > 0; i--) {
        const intn crosses = profile[i] >= 0.5f * fall;
        steps = crosses ? (float)i : steps;
        before = crosses ? profile[i - 1] : before;
        after = crosses ? profile[i] : after;
    }
    steps -= (after - 0.5f * fall) * inverses(larger(after - before, 1e-6f));
    *edge = fall > 0.0f && profile[0] < 0.5f * fall ? start + steps * step : 0.0f;
    return fall;
}

INLINE floatn count_on_circle(const floatn *edges)
{
    floatn most = 0.0f;
    EACH_RAY (ray) {
        const floatn nearest = edges[ray], furthest = CIRCLE_RATIO * nearest;
        floatn alike = 0.0f;
        FOR_UNROLLED (int other = 0; other < RAYS; other++) {
            alike = count_if(edges[other] >= nearest && edges[other] < furthest, alike);
        }
        most = larger(alike, most);
    }
    return most;
}

INLINE struct sides measure_sides(GREY_PARAMS, struct xy centre, floatn radius, float sign)
{
    const floatn start = RAY_START * radius, end = RAY_END * radius + 1.0f;
    struct sides sides = {0.0f, INFINITY, 0.0f, -INFINITY};
    EACH_RAY (ray) {
        sides.top += grey_on_ray(GREY, centre, ray, TOP_RING * radius) * (1.0f / RAYS);
    }
    floatn falls[RAYS], edges[RAYS];
    struct xy shift = {0.0f, 0.0f}; // of the edges' own centre
    EACH_RAY (ray) {
        floatn edge;
        falls[ray] = walk_ray(GREY, centre, ray, start, (end - start) * (1.0f / RAY_STEPS),
                              sides.top, sign, &edge);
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
