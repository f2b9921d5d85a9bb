// R also peaks along rims. A chain of objects soon ends or turns sharply, and a rim does neither,
// so the crest that a peak lies on is followed one way and then the other. Crests differ widely in
// length, so a lane takes a new one as soon as its own has ended.
#include "objects/grid.cl"
#include "objects/peak.cl"

// Places are in the level's pixels.
struct lines {
    uint busy; // a bit for each lane
    struct spot spots[LANES];
    struct xy origin, axis;
    floatn gain; // turns a second difference into a share of R
    struct xy place, heading;
    floatn reserve;
    floatn steps, first_steps; // this way, and the first way or -1 if this is it
};

INLINE void levels_between(LEVEL_PARAMS, const struct squares *squares, intn *values)
{
    global const short *below = samples + level.stride;
    intn upper[MOST_PLACES], lower[MOST_PLACES];
    READ_EACH_LANE(upper, squares->indexes, MOST_PLACES, index, TWO_SHORTS(samples, index))
    READ_EACH_LANE(lower, squares->indexes, MOST_PLACES, index, TWO_SHORTS(below, index))
    FOR_UNROLLED (int i = 0; i < MOST_PLACES; i++) {
        values[i] = to_ints(within_square(squares, i, halves_of(upper[i]), halves_of(lower[i])));
    }
}

// Takes a step, with a turn towards where L bends most. Returns that bend, as a share of R.
INLINE floatn step_on_crest(LEVEL_PARAMS, struct lines *lines)
{
    const struct xy ahead = moved(lines->place, lines->heading, LINE_STEP * level.sigma);
    const struct xy side = {lines->heading.y, -lines->heading.x};
    const struct fixed_xy crest = to_fixed_xy(ahead, 1.0f);
    const struct fixed_xy offset = to_fixed_xy(side, TRIAL_OFFSET * level.sigma);
    const struct fixed_xy reach = to_fixed_xy(side, LINE_STEP * level.sigma);
    // The bend is tried a little to the left and to the right, from three places each.
    struct squares squares;
    FOR_UNROLLED (int trial = 0; trial < 2; trial++) {
        struct fixed_xy place = stepped(stepped(crest, offset, trial == 0 ? 1 : -1), reach, -1);
        EACH_PLACE (i, 3) {
            find_square(&squares, 3 * trial + i, nearest_inside(place, level.width, level.height),
                        2 * level.stride, 2);
            place = stepped(place, reach, 1);
        }
    }
    intn l[MOST_PLACES];
    levels_between(LEVEL, &squares, l);
    const floatn left = lines->gain * to_floats(l[0] + l[2] - 2 * l[1]);
    const floatn right = lines->gain * to_floats(l[3] + l[5] - 2 * l[4]);
    const floatn bend = 0.5f * (left + right), growth = (0.5f / TRIAL_OFFSET) * (left - right);
    const floatn pull = growth * inverses(larger(bend, LINE_BEND));
    const floatn sine = within(TURN_RATE * pull, -MOST_TURN, MOST_TURN);
    const floatn slide = within(SLIDE_RATE * pull, -MOST_SLIDE, MOST_SLIDE);
    lines->heading = moved(scaled(lines->heading, 1.0f - 0.5f * sine * sine), side, sine);
    lines->place = moved(ahead, side, slide * level.sigma);
    return bend + slide * growth;
}

// Takes a step on every line. The spot of one that proves short goes into the grid.
INLINE void follow_lines(LEVEL_PARAMS, GRID_PARAMS, struct lines *lines)
{
    const floatn bend = step_on_crest(LEVEL, lines);
    const floatn reserve = smaller(lines->reserve + bend - LINE_BEND, LINE_RESERVE);
    const intn fades = reserve < 0.0f;
    const intn ends = fades || !lies_within(lines->place, level.width, level.height, 0.0f);
    const floatn steps = fades  ? lines->steps
                         : ends ? UNSEEN_LENGTH * lines->steps
                                : lines->steps + 1.0f;
    const intn is_long = steps + larger(lines->first_steps, 0.0f) >= LINE_STEPS;
    const intn is_short = ends && lines->first_steps >= 0.0f && !is_long;

    lines->place = either(ends, lines->origin, lines->place);
    lines->heading = either(ends, lines->axis, lines->heading);
    lines->reserve = ends ? 0.0f : reserve;
    lines->first_steps = ends ? steps : lines->first_steps;
    lines->steps = ends ? 0.0f : steps;
    for (uint lanes = lines->busy & lane_bits(is_short); lanes;) {
        put_spot(GRID, lines->spots[take_lane(&lanes)]);
    }
    lines->busy &= ~lane_bits(is_short || is_long);
}

// Gives a free lane the line of one of the peaks.
INLINE void start_line(struct lines *lines, struct spot spot, const struct peak *peaks, int peak)
{
    uint idle = ~lines->busy;
    const int lane = take_lane(&idle);
    lines->busy |= 1u << lane;
    lines->spots[lane] = spot;
#define OWN(member) FLOAT_LANE(lines->member, lane)
    OWN(place.x) = OWN(origin.x) = FLOAT_LANE(peaks->place.x, peak);
    OWN(place.y) = OWN(origin.y) = FLOAT_LANE(peaks->place.y, peak);
    OWN(heading.x) = -(OWN(axis.x) = FLOAT_LANE(peaks->axis.x, peak));
    OWN(heading.y) = -(OWN(axis.y) = FLOAT_LANE(peaks->axis.y, peak));
    OWN(gain) = -inverse(LINE_STEP * LINE_STEP * LEVEL_ONE * FLOAT_LANE(peaks->height, peak));
    OWN(reserve) = OWN(steps) = 0.0f;
    OWN(first_steps) = -1.0f;
#undef OWN
}
