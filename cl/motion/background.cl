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
    FOLLOW_SHIFT = 3, // the usual level goes an eighth of the way to an unmarked one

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
    return (uchar16)((uchar8)cells[0], (uchar8)cells[1]);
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

INLINE uchar16 scaled(uchar16 levels, int gain)
{
    const int16 product = (CONVERT(int16, levels) * gain + ONE / 2) >> 8;
    return CONVERT(uchar16, LESSER(product, (int16)UCHAR_MAX));
}

INLINE uchar16 difference(uchar16 a, uchar16 b)
{
    return GREATER(a, b) - LESSER(a, b);
}

// How far a level is from each sample of a pixel, counted up to MODE_WIDTH and added up.
INLINE uchar16 spread_around(MODEL_PARAMS, int x, int y, uchar16 level)
{
    uchar16 spread = 0;
    for (int plane = PLANE_SAMPLES; plane < PLANE_COUNT; plane++) {
        spread += LESSER(difference(level, VECTOR_AT(plane, x, y)), (uchar16)MODE_WIDTH);
    }
    return spread;
}

// The sample that most others are near. So the background is found even where it is hidden for most
// of the time, as on a busy belt. The pixels some way above and below have a smaller say.
INLINE uchar16 mode_of_samples(MODEL_PARAMS, int x, int y)
{
    const int above = max(y - MODE_REACH, 0), below = min(y + MODE_REACH, rows - 1);
    uchar16 mode = 0, least_spread = UCHAR_MAX;
    for (int plane = PLANE_SAMPLES; plane < PLANE_COUNT; plane++) {
        const uchar16 level = VECTOR_AT(plane, x, y);
        const uchar16 around =
            spread_around(MODEL, x, above, level) + spread_around(MODEL, x, below, level);
        const uchar16 spread = spread_around(MODEL, x, y, level) + (around >> (uchar)2);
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
    EACH_VECTOR_OF_BAND(x, y)
    {
        const uchar16 picture = VECTOR_AT(PLANE_PICTURE, x, y);
        if (age_of(GUIDE) == 0) {
            VECTOR_AT(PLANE_BACKGROUND, x, y) = picture;
            VECTOR_AT(PLANE_MARGINS, x, y) = 0;
            for (int plane = PLANE_SAMPLES; plane < PLANE_COUNT; plane++) {
                VECTOR_AT(plane, x, y) = picture;
            }
        } else if (age_of(GUIDE) == LEARNING_FRAMES - 1) {
            VECTOR_AT(PLANE_BACKGROUND, x, y) = mode_of_samples(MODEL, x, y);
        } else if (rebases(gain, frame)) {
            const int inverse = ONE * ONE / gain;
            VECTOR_AT(PLANE_BACKGROUND, x, y) = scaled(VECTOR_AT(PLANE_BACKGROUND, x, y), inverse);
            for (int plane = PLANE_SAMPLES; plane < PLANE_COUNT; plane++) {
                VECTOR_AT(plane, x, y) = scaled(VECTOR_AT(plane, x, y), inverse);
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
    const uchar16 usual = VECTOR_AT(PLANE_BACKGROUND, x, y);
    uchar16 nearest_one = UCHAR_MAX, second = GREATER(picture, usual) - LESSER(picture, usual);
    FOR_UNROLLED (int plane = PLANE_SAMPLES; plane < PLANE_COUNT; plane++) {
        const uchar16 sample = VECTOR_AT(plane, x, y);
        const uchar16 apart = GREATER(picture, sample) - LESSER(picture, sample);
        const uchar16 farther = GREATER(apart, nearest_one);
        second = LESSER(second, farther);
        nearest_one = LESSER(apart, nearest_one);
    }
    return second;
}

INLINE short16 slope(global const uchar *centre, int reach)
{
    return load_wide(centre + reach) - load_wide(centre - reach);
}

// Where the level has changed a little and the texture has stayed: sunlight, or a soft shadow.
INLINE short16 is_only_light(MODEL_PARAMS, int x, int y)
{
    global const uchar *now = AT(PLANE_PICTURE, x, y), *usual = AT(PLANE_BACKGROUND, x, y);
    const short16 across = slope(usual, SLOPE_REACH), down = slope(usual, SLOPE_REACH * pitch);
    const short16 change = magnitude(slope(now, SLOPE_REACH) - across) +
                           magnitude(slope(now, SLOPE_REACH * pitch) - down);
    const short16 texture = magnitude(across) + magnitude(down);
    const short16 a = load_wide(now), b = load_wide(usual);
    return (magnitude(a - b) < (GREATER(a, b) * (short)LIGHT_CHANGE >> 8)) &
           (change < (short)LIGHT_SLOPE + (texture >> 2));
}

// Marks the pixels that the background does not explain, and adapts the margins.
KERNEL classify(MODEL_PARAMS, GUIDE_PARAMS, global const int *gain)
{
    const short white = min(BRIGHTEST * (rebases(*gain, frame) ? ONE : *gain) / ONE, UCHAR_MAX);
    const int ticks = age_of(GUIDE) == 0 ? 0 : guide->ticks;
    EACH_VECTOR_OF_BAND(x, y)
    {
        const short16 action = CONVERT(short16, actions_at(guide, x, y));
        const short16 now = load_wide(AT(PLANE_PICTURE, x, y));
        const short16 usual = load_wide(AT(PLANE_BACKGROUND, x, y));
        const short16 margin = load_wide(AT(PLANE_MARGINS, x, y));
        const short16 apart = CONVERT(short16, distance_to_model(MODEL, x, y));

        // Where a mover is expected, less evidence will do. What is clipped could be any brighter.
        const short16 limit = (short)TOLERANCE + (usual >> TOLERANCE_SHIFT) +
                              (action == (short)CELL_HOLD ? margin >> 1 : margin);
        short16 changed =
            (apart > limit) & (LESSER(now, usual) < white) & (action != (short)CELL_ABSORB);
        if (any_lane(changed)) {
            changed &= ~is_only_light(MODEL, x, y);
        }
        VECTOR_AT(PLANE_MARKS, x, y) = CONVERT(uchar16, changed);

        const uint bits = hashed(~frame, x, y);
        const short fall = bits % ONE < MARGIN_FALL_CHANCE * ticks;
        const short16 waits = changed & (margin < (short)calm_margin(bits));
        const short16 next =
            apart > margin ? LESSER(margin, (short16)MOST_MARGIN) + (short)(MARGIN_RISE * ticks)
                           : GREATER(margin - fall, (short16)0);
        VECTOR_AT(PLANE_MARGINS, x, y) =
            CONVERT(uchar16, (action == (short)CELL_LEARN) & ~waits ? next : margin);
    }
}

// The levels a little way off. Where that is in the border, which is all zeros, a pixel's own.
INLINE uchar16 levels_near(MODEL_PARAMS, int plane, int x, int y, int dx, int dy)
{
    const uchar16 near = LOAD(AT(plane, x + dx, y + dy));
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
    for (int dy = -SWAY_REACH; dy <= SWAY_REACH; dy += SWAY_REACH) {
        for (int dx = -SWAY_REACH; dx <= SWAY_REACH; dx += SWAY_REACH) {
            const uchar16 near = levels_near(MODEL, PLANE_BACKGROUND, x, y, dx, dy);
            low = LESSER(low, near);
            high = GREATER(high, near);
        }
    }
    short16 spread = 0;
    for (int plane = PLANE_SAMPLES; plane < PLANE_COUNT; plane++) {
        const uchar16 sample = VECTOR_AT(plane, x, y);
        const uchar16 outside = difference(sample, LESSER(GREATER(sample, low), high));
        const uchar16 kept = outside <= (uchar)(2 * MODE_WIDTH) ? sample : usual;
        VECTOR_AT(plane, x, y) = kept;
        spread += CONVERT(short16, difference(kept, usual));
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
        EACH_VECTOR_OF_BAND(x, y)
        {
            drop_outliers(MODEL, x, y);
        }
        return;
    }
    EACH_VECTOR_OF_BAND(x, y)
    {
        const uchar16 action = actions_at(guide, x, y), picture = VECTOR_AT(PLANE_PICTURE, x, y);
        replace_sample(MODEL, GUIDE, x, y, action);
        if (guide->ticks > 0) {
            const uchar16 usual = VECTOR_AT(PLANE_BACKGROUND, x, y);
            const short16 step = (CONVERT(short16, picture) - CONVERT(short16, usual) +
                                  (short)(1 << FOLLOW_SHIFT >> 1)) >>
                                 FOLLOW_SHIFT;
            const char16 follows =
                (action == (uchar)CELL_LEARN) & (VECTOR_AT(PLANE_MARKS, x, y) == (uchar)0);
            VECTOR_AT(PLANE_BACKGROUND, x, y) = follows ? usual + CONVERT(uchar16, step) : usual;
        }
        if (action.s0 == CELL_ABSORB || action.sf == CELL_ABSORB) {
            const char16 absorbed = action == (uchar)CELL_ABSORB;
            VECTOR_AT(PLANE_BACKGROUND, x, y) =
                absorbed ? picture : VECTOR_AT(PLANE_BACKGROUND, x, y);
            for (int plane = PLANE_SAMPLES; plane < PLANE_COUNT; plane++) {
                VECTOR_AT(plane, x, y) = absorbed ? picture : VECTOR_AT(plane, x, y);
            }
        }
    }
}
