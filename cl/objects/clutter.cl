// R also peaks in the corners of large things, and in the ground between things of the other
// polarity. Close up, each looks like an object in a crowd; these tests look further out.
#include "objects/sides.cl"

// For each suspect, how many places on a ring lack about its own level. Few spots are suspects, so
// here the lanes are one spot's rays.
INLINE floatn count_unlike(GREY_PARAMS, intn suspects, struct xy centre, floatn radius, floatn top,
                           floatn most_fall)
{
    floatn counts = 0.0f;
    for (int ray = 0; ray < RAYS; ray += LANES) {
        const struct xy headings = {load_floats(constant, cosines + ray),
                                    load_floats(constant, cosines + ray + RAYS / 4)};
        const uint all = lane_bits(suspects);
        intn indexes[LANES], greys[LANES];
        int count = 0;
        for (uint lanes = all; lanes; count++) {
            const int lane = take_lane(&lanes);
            const struct xy middle = {FLOAT_LANE(centre.x, lane), FLOAT_LANE(centre.y, lane)};
            indexes[count] = nearest_index(GREY, moved(middle, headings, FLOAT_LANE(radius, lane)));
        }
        READ_EACH_LANE(greys, indexes, count, index, grey[index])
        count = 0;
        for (uint lanes = all; lanes; count++) {
            const int lane = take_lane(&lanes);
            const floatn steps = to_floats(greys[count]) - FLOAT_LANE(top, lane);
            const float alike = ALIKE_SHARE * FLOAT_LANE(most_fall, lane);
            FLOAT_LANE(counts, lane) += count_true(steps > alike || steps < -alike);
        }
    }
    return counts;
}

// Which of the suspects lean on a flat area that is wider than themselves. A clump has dips.
INLINE intn is_corner(GREY_PARAMS, intn suspects, struct xy centre, floatn radius, struct xy uphill,
                      struct sides sides)
{
    const struct xy middle = moved(centre, uphill, FLAT_DEPTH * radius);
    floatn misses = 0.0f;
#pragma unroll 1
    for (int halves = 2; halves > 0; halves--) {
        misses += count_unlike(GREY, suspects, middle, 0.5f * halves * FLAT_RADIUS * radius,
                               sides.top, sides.most_fall);
        suspects &= misses <= 1.0f; // one is forgiven, for noise
    }
    return suspects;
}

// Which of the suspects have their own level in much of their surroundings.
INLINE intn is_ground(GREY_PARAMS, intn suspects, struct xy centre, floatn radius,
                      struct sides sides)
{
    floatn misses = 0.0f;
#pragma unroll 1
    for (int ring = 0; ring < GROUND_RINGS; ring++) {
        misses += count_unlike(GREY, suspects, centre, GROUND_RING * (1 << ring) * radius,
                               sides.top, sides.most_fall);
        suspects &= misses < (1.0f - GROUND_SHARE) * GROUND_RINGS * RAYS;
    }
    return suspects;
}
