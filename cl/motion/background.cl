// A background of past samples, after ViBe: see docs/development/motion.md. No kernel reads a
// neighbour in a plane that it writes, and chance comes from a hash, so all devices agree.
#include "motion/planes.cl"

// These match src/model/motion.h.
enum { CELL_LEARN, CELL_HOLD, CELL_ABSORB };
struct guidance {
    int age, ticks, inherited;
    uchar cells[CELLS_ACROSS][CELLS_ACROSS];
};

#define GUIDE_PARAMS global const struct guidance *guide, int frame
#define GUIDE guide, frame

// Gains and chances are in 256ths.
enum {
    ONE = 256,
    // Levels that are not clipped, and so tell the exposure.
    DARKEST = 8,
    BRIGHTEST = 250,
    LEAST_VOTERS = 32,
    MOST_GAIN = 4,
    // The model takes on the picture's exposure, in each so many frames, if it is so far out.
    REBASE_PERIOD = 64,
    REBASE_GAIN = 24,

    // A sample matches within this many levels, a part of the level itself, and the margin.
    TOLERANCE = 8,
    TOLERANCE_SHIFT = 4,
    // For each tick. A margin settles where one in 12 of the distances exceed it.
    MARGIN_RISE = 3,
    MARGIN_FALL_CHANCE = 72,
    MOST_MARGIN = 120,
    SAMPLE_CHANCE = 64,
    // Where the margin is below this, a change is more likely to be something than wind or water,
    // and is learned at one turn in so many. So a slow mover is not learned as fast as it comes.
    CALM_MARGIN = 12,
    CALM_TURNS = 4,

    // When the learning ends, samples within so many levels of each other are of one thing.
    MODE_WIDTH = 7,
    MODE_REACH = 12, // rows
    // Pixels by which leaves and waves are taken to move.
    SWAY_REACH = 4,

    // Light may change a level by this much of the brighter, and its slopes by this many levels
    // and a quarter of themselves. Slopes are taken between the pixels this far on either side.
    LIGHT_CHANGE = 96,
    LIGHT_SLOPE = 16,
    SLOPE_REACH = 3,
};

INLINE int age_of(GUIDE_PARAMS)
{
    return frame == 0 && !guide->inherited ? 0 : guide->age;
}

// Chris Wellons's lowbias32.
INLINE uint hashed(int frame, int x, int y)
{
    uint bits = frame * 0x9e3779b9U + y * CELLS_ACROSS * CELL + x;
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

// The margin below which marked pixels sit out this turn of learning.
INLINE int calm_margin(uint bits)
{
    return (bits >> 28) % CALM_TURNS == 0 ? 0 : CALM_MARGIN;
}

// A vector spans two cells.
INLINE uchar16 actions_at(global const struct guidance *guide, int x, int y)
{
    global const uchar *cells = &guide->cells[y / CELL][x / CELL];
    const uint2 repeated = (uint2)(cells[0], cells[1]) * 0x01010101U;
    return as_uchar16(repeated.xxyy);
}

// The gain that brings the picture to the background's exposure: their median ratio, at the centre
// of each cell that holds no mover. Ratios are binned as b / (a + b). For one work-group.
KERNEL find_gain(MODEL_PARAMS, GUIDE_PARAMS, global int *gain)
{
    local uint bins[ONE];
    clear_local(bins, ONE);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = CELL / 2 + CELL * get_local_id(1); y < rows; y += CELL * GROUP_Y) {
        for (int x = CELL / 2 + CELL * get_local_id(0); x < columns; x += CELL * GROUP_X) {
            const int now = *AT(PLANE_PICTURE, x, y), usual = *AT(PLANE_BACKGROUND, x, y);
            if (min(now, usual) >= DARKEST && max(now, usual) <= BRIGHTEST &&
                guide->cells[y / CELL][x / CELL] != CELL_HOLD) {
                atomic_inc(&bins[(ONE * usual + (now + usual) / 2) / (now + usual)]);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        int voters = 0, median = 0;
        for (int i = 0; i < ONE; i++) {
            voters += bins[i];
        }
        for (int below = bins[0]; 2 * below < voters;) {
            below += bins[++median];
        }
        const int ratio = (ONE * median + (ONE - median) / 2) / (ONE - median);
        const bool known = age_of(GUIDE) > 0 && voters >= LEAST_VOTERS;
        *gain = known ? clamp(ratio, ONE / MOST_GAIN, ONE * MOST_GAIN) : ONE;
    }
}

INLINE bool rebases(int gain, int frame)
{
    return frame % REBASE_PERIOD == 0 && max(gain - ONE, ONE - gain) > REBASE_GAIN;
}

// The gain's whole part and its fraction are taken apart, so that each product fits 16 bits.
INLINE uchar16 scaled(uchar16 levels, int gain)
{
    const ushort16 wide = CONVERT(ushort16, levels);
    const ushort16 product =
        wide * (ushort)(gain >> 8) + ((wide * (ushort)(gain & 0xff) + (ushort)(ONE / 2)) >> 8);
    return CONVERT(uchar16, LESSER(product, (ushort16)UCHAR_MAX));
}

// Points at each sample of a vector in turn. Mesa would unroll a loop whose count it knew, and then
// run out of registers.
#define EACH_SAMPLE(sample, x, y)                                                                  \
    for (global uchar16 *sample = &VECTOR_AT(PLANE_SAMPLES, x, y),                                 \
                        *end = (global uchar16 *)AT(PLANE_COUNT, 0, -MOTION_BORDER);               \
         sample < end; sample += PLANE_VECTORS)
#define PLANE_VECTORS ((rows + 2 * MOTION_BORDER) * (pitch / MOTION_VECTOR))

// How far a level is from each sample of a pixel, counted up to MODE_WIDTH and added up.
INLINE uchar16 spread_around(MODEL_PARAMS, int x, int y, uchar16 level)
{
    uchar16 spread = 0;
    EACH_SAMPLE (sample, x, y) {
        spread += LESSER(difference(level, *sample), (uchar16)MODE_WIDTH);
    }
    return spread;
}

// The sample that most others are near. So the background is found even where it is hidden for most
// of the time, as on a busy belt. The pixels some way above and below have a smaller say.
INLINE uchar16 mode_of_samples(MODEL_PARAMS, int x, int y)
{
    const int above = max(y - MODE_REACH, 0), below = min(y + MODE_REACH, rows - 1);
    uchar16 mode = 0, least_spread = UCHAR_MAX;
    EACH_SAMPLE (sample, x, y) {
        const uchar16 level = *sample;
        const uchar16 around =
            spread_around(MODEL, x, above, level) + spread_around(MODEL, x, below, level);
        const uchar16 spread = spread_around(MODEL, x, y, level) + shifted_down(around, 2);
        mode = spread < least_spread ? level : mode;
        least_spread = LESSER(spread, least_spread);
    }
    return mode;
}

// Brings the picture and the model to one exposure. A first frame becomes the model, and the
// last frame of the learning finds each pixel's usual level.
KERNEL expose(MODEL_PARAMS, GUIDE_PARAMS, global const int *found_gain)
{
    const int gain = *found_gain;
    if (gain == ONE && age_of(GUIDE) != 0 && age_of(GUIDE) != LEARNING_FRAMES - 1) {
        return;
    }
    EACH_VECTOR_OF_BAND (x, y) {
        const uchar16 picture = VECTOR_AT(PLANE_PICTURE, x, y);
        if (age_of(GUIDE) == 0) {
            VECTOR_AT(PLANE_BACKGROUND, x, y) = picture;
            VECTOR_AT(PLANE_MARGINS, x, y) = 0;
            EACH_SAMPLE (sample, x, y) {
                *sample = picture;
            }
        } else if (age_of(GUIDE) == LEARNING_FRAMES - 1) {
            VECTOR_AT(PLANE_BACKGROUND, x, y) = mode_of_samples(MODEL, x, y);
        } else if (rebases(gain, frame)) {
            const int inverse = ONE * ONE / gain;
            VECTOR_AT(PLANE_BACKGROUND, x, y) = scaled(VECTOR_AT(PLANE_BACKGROUND, x, y), inverse);
            EACH_SAMPLE (sample, x, y) {
                *sample = scaled(*sample, inverse);
            }
        } else {
            VECTOR_AT(PLANE_PICTURE, x, y) = scaled(picture, gain);
        }
    }
}

// How far the second nearest sample is: one alone may be of something that passed. The usual level
// will do too, since it keeps up with changing light better than they do.
INLINE uchar16 distance_to_model(MODEL_PARAMS, int x, int y)
{
    const uchar16 picture = VECTOR_AT(PLANE_PICTURE, x, y);
    // As words, since Mesa gives a whole register to each byte that a loop carries.
    uint4 nearest_one = UINT_MAX;
    uint4 second = as_uint4(difference(picture, VECTOR_AT(PLANE_BACKGROUND, x, y)));
#if TILE
    EACH_SAMPLE (sample, x, y) {
#else
    global const uchar16 *sample = &VECTOR_AT(PLANE_SAMPLES, x, y);
    FOR_UNROLLED (int i = 0; i < MOTION_SAMPLES; i++, sample += PLANE_VECTORS) {
#endif
        const uchar16 apart = difference(picture, *sample);
        const uchar16 farther = GREATER(apart, as_uchar16(nearest_one));
        second = as_uint4(LESSER(as_uchar16(second), farther));
        nearest_one = as_uint4(LESSER(apart, as_uchar16(nearest_one)));
    }
    return as_uchar16(second);
}

INLINE short8 magnitude(short8 values)
{
    return GREATER(values, -values);
}

INLINE short8 half_of(uchar16 levels, bool high)
{
    return CONVERT(short8, high ? levels.hi : levels.lo);
}

INLINE short8 slope(global const uchar *centre, int across, int down, bool high)
{
    return half_of(read_beside(centre + down, across), high) -
           half_of(read_beside(centre - down, -across), high);
}

// Where the level has changed a little and the texture has stayed: sunlight, or a soft shadow. This
// takes half of a vector, since a GPU has too few registers for all of it.
INLINE uint2 is_only_light(MODEL_PARAMS, int x, int y, bool high)
{
    global const uchar *now = AT(PLANE_PICTURE, x, y), *usual = AT(PLANE_BACKGROUND, x, y);
    const short8 across = slope(usual, SLOPE_REACH, 0, high);
    const short8 down = slope(usual, 0, SLOPE_REACH * pitch, high);
    const short8 change = magnitude(slope(now, SLOPE_REACH, 0, high) - across) +
                          magnitude(slope(now, 0, SLOPE_REACH * pitch, high) - down);
    const short8 texture = magnitude(across) + magnitude(down);
    const short8 a = half_of(read_beside(now, 0), high), b = half_of(read_beside(usual, 0), high);
    return as_uint2(CONVERT(char8, (magnitude(a - b) < (GREATER(a, b) * (short)LIGHT_CHANGE >> 8)) &
                                       (change < (short)LIGHT_SLOPE + (texture >> 2))));
}

// Where a mover is expected, less evidence will do. What is clipped could be any brighter.
INLINE char16 is_unexplained(MODEL_PARAMS, global const struct guidance *guide, int x, int y,
                             uchar16 apart, uchar white)
{
    const uchar16 action = actions_at(guide, x, y), margin = VECTOR_AT(PLANE_MARGINS, x, y);
    const uchar16 now = VECTOR_AT(PLANE_PICTURE, x, y), usual = VECTOR_AT(PLANE_BACKGROUND, x, y);
    const uchar16 allowed = action == (uchar)CELL_HOLD ? shifted_down(margin, 1) : margin;
    const uchar16 tolerance = (uchar)TOLERANCE + shifted_down(usual, TOLERANCE_SHIFT);
    return (excess(apart, allowed) > tolerance) & (LESSER(now, usual) < white) &
           (action != (uchar)CELL_ABSORB);
}

INLINE void adapt_margins(MODEL_PARAMS, GUIDE_PARAMS, int x, int y, int ticks, uchar16 apart)
{
    const uint bits = hashed(~frame, x, y);
    const uchar16 margin = VECTOR_AT(PLANE_MARGINS, x, y);
    const uchar16 fall = (uchar)(bits % ONE < MARGIN_FALL_CHANCE * ticks);
    const uchar16 risen = LESSER(margin, (uchar16)MOST_MARGIN) + (uchar)(MARGIN_RISE * ticks);
    const uchar16 next = apart > margin ? risen : excess(margin, fall);
    const char16 waits =
        as_char16(VECTOR_AT(PLANE_MARKS, x, y)) & (margin < (uchar)calm_margin(bits));
    VECTOR_AT(PLANE_MARGINS, x, y) =
        (actions_at(guide, x, y) == (uchar)CELL_LEARN) & ~waits ? next : margin;
}

// Marks the pixels that the background does not explain, and adapts the margins. In one loop that
// would take more registers than a Mali has. A work-item has the same vectors in each of the three.
KERNEL classify(MODEL_PARAMS, GUIDE_PARAMS, global const int *gain)
{
    const uchar white = min(BRIGHTEST * (rebases(*gain, frame) ? ONE : *gain) / ONE, UCHAR_MAX);
    EACH_VECTOR_OF_BAND (x, y) {
        const uchar16 apart = distance_to_model(MODEL, x, y);
        VECTOR_AT(PLANE_SPARE, x, y) = apart;
        VECTOR_AT(PLANE_MARKS, x, y) = as_uchar16(is_unexplained(MODEL, guide, x, y, apart, white));
    }
    EACH_VECTOR_OF_BAND (x, y) {
        global uint2 *halves = (global uint2 *)AT(PLANE_MARKS, x, y);
        FOR_UNROLLED (int i = 0; i < 2; i++) {
            const uint2 marks = halves[i];
            if (marks.x | marks.y) {
                halves[i] = marks & ~is_only_light(MODEL, x, y, i);
            }
        }
    }
    const int ticks = age_of(GUIDE) == 0 ? 0 : guide->ticks;
    EACH_VECTOR_OF_BAND (x, y) {
        adapt_margins(MODEL, GUIDE, x, y, ticks, VECTOR_AT(PLANE_SPARE, x, y));
    }
}

// The levels a little way off. Where that is in the border, which is all zeros, a pixel's own.
INLINE uchar16 levels_near(MODEL_PARAMS, int plane, int x, int y, int dx, int dy)
{
    const uchar16 near = read_beside(AT(plane, x, y + dy), dx);
    return near == (uchar)0 ? VECTOR_AT(plane, x, y) : near;
}

// Now and then a sample is replaced by the pixel or, half the time, by one of its neighbours. While
// the background is young, every frame is taken, and the samples take turns.
INLINE void replace_sample(MODEL_PARAMS, GUIDE_PARAMS, int x, int y, uchar16 action)
{
    const uint bits = hashed(frame, x, y);
    const bool young = age_of(GUIDE) < LEARNING_FRAMES;
    if (young || bits % ONE < SAMPLE_CHANCE * guide->ticks) {
        const uint turn = young ? age_of(GUIDE) * MOTION_SAMPLES / LEARNING_FRAMES : bits >> 8;
        const int plane = PLANE_SAMPLES + turn % MOTION_SAMPLES;
        const int reach = bits >> 31;
        const int dx = reach * ((int)(bits >> 12 & 0xff) % 3 - 1);
        const int dy = reach * ((int)(bits >> 20 & 0xff) % 3 - 1);
        const uchar16 fresh = levels_near(MODEL, PLANE_PICTURE, x, y, dx, dy);
        const uchar calm = young ? 0 : calm_margin(bits);
        const char16 waits =
            (VECTOR_AT(PLANE_MARKS, x, y) != (uchar)0) & (VECTOR_AT(PLANE_MARGINS, x, y) < calm);
        VECTOR_AT(plane, x, y) = (action == (uchar)CELL_LEARN) & ~waits ? trimmed(fresh, x, columns)
                                                                        : VECTOR_AT(plane, x, y);
    }
}

// Ends the learning, so that whoever passed during it is not left in the background. A sample
// stays only if it is in the range of the usual levels nearby, as are those of leaves and waves.
// The margin starts from how much those differ.
INLINE void drop_outliers(MODEL_PARAMS, int x, int y)
{
    const uchar16 usual = VECTOR_AT(PLANE_BACKGROUND, x, y);
    uchar16 low = usual, high = usual;
#pragma unroll 1
    for (int dy = -SWAY_REACH; dy <= SWAY_REACH; dy += SWAY_REACH) {
        FOR_UNROLLED (int dx = -SWAY_REACH; dx <= SWAY_REACH; dx += SWAY_REACH) {
            const uchar16 near = levels_near(MODEL, PLANE_BACKGROUND, x, y, dx, dy);
            low = LESSER(low, near);
            high = GREATER(high, near);
        }
    }
    short16 spread = 0;
    EACH_SAMPLE (sample, x, y) {
        const uchar16 outside = difference(*sample, LESSER(GREATER(*sample, low), high));
        const uchar16 kept = outside <= (uchar)(2 * MODE_WIDTH) ? *sample : usual;
        *sample = kept;
        spread += widened(difference(kept, usual));
    }
    const short16 mean = spread / (short)MOTION_SAMPLES;
    VECTOR_AT(PLANE_MARGINS, x, y) = CONVERT(uchar16, LESSER(mean, (short16)MOST_MARGIN));
}

KERNEL learn(MODEL_PARAMS, GUIDE_PARAMS)
{
    if (age_of(GUIDE) == 0) {
        return;
    }
    if (age_of(GUIDE) == LEARNING_FRAMES - 1) {
        EACH_VECTOR_OF_BAND (x, y) {
            drop_outliers(MODEL, x, y);
        }
        return;
    }
    EACH_VECTOR_OF_BAND (x, y) {
        const uchar16 action = actions_at(guide, x, y), picture = VECTOR_AT(PLANE_PICTURE, x, y);
        replace_sample(MODEL, GUIDE, x, y, action);
        if (guide->ticks > 0) {
            const uchar16 usual = VECTOR_AT(PLANE_BACKGROUND, x, y);
            // An eighth of the way to an unmarked level, rounded.
            const uchar16 nearer = mean_up(usual, mean_down(usual, mean_down(usual, picture)));
            const char16 follows =
                (action == (uchar)CELL_LEARN) & (VECTOR_AT(PLANE_MARKS, x, y) == (uchar)0);
            VECTOR_AT(PLANE_BACKGROUND, x, y) = follows ? nearer : usual;
        }
        if (action.s0 == CELL_ABSORB || action.sf == CELL_ABSORB) {
            const char16 absorbed = action == (uchar)CELL_ABSORB;
            VECTOR_AT(PLANE_BACKGROUND, x, y) =
                absorbed ? picture : VECTOR_AT(PLANE_BACKGROUND, x, y);
            EACH_SAMPLE (sample, x, y) {
                *sample = absorbed ? picture : *sample;
            }
        }
    }
}
