// R also peaks on rims, in the corners of large things, and in the ground between things of the
// other polarity. Close up, each looks like an object in a crowd; these tests look further out.
#include "objects/sides.cl"

// A line is followed in steps, of so many sigmas, for about 20 of the spot's diameters.
#define LINE_STEP 1.4f
#define LINE_STEPS 40
// Its sides are read this many steps away.
#define LINE_SIDES 1.5f
// Shares of the spot's R: how much L must bend across a line, and how much of that a dim stretch
// may lack in all.
#define LINE_BEND 0.06f
#define LINE_RESERVE 0.1f
// The cosine and sine of the sharpest turn in one step.
#define TURN_COSINE 0.9837f
#define TURN_SINE 0.18f
// A line that leaves the frame is taken to be this many times as long as what is in view.
#define UNSEEN_LENGTH 3

// In the spot's radii: how far inside a corner the flat area's centre is, and its own radius.
#define FLAT_DEPTH 1.7f
#define FLAT_RADIUS 1.53f
// The nearest of three rings, each twice as wide as the last, on which the ground is read.
#define GROUND_RING 2.5f
#define GROUND_RINGS 3
#define GROUND_SHARE 0.45f
// Levels are alike within this share of the spot's deepest fall.
#define ALIKE_SHARE 0.3f

INLINE float blurred_between(INPUT_PARAMS, float2 place)
{
    const float x = within(place.x, 0.0f, width - 1), y = within(place.y, 0.0f, height - 1);
    const int right = (int)x < width - 1, down = (int)y < height - 1 ? stride : 0;
    global const float *at = floats + (int)y * stride + (int)x;
    const float upper = at[0] + (x - (int)x) * (at[right] - at[0]);
    const float lower = at[down] + (x - (int)x) * (at[down + right] - at[down]);
    return upper + (y - (int)y) * (lower - upper);
}

INLINE float2 turned(float2 step, float sine)
{
    return (float2)(step.x * TURN_COSINE - step.y * sine, step.x * sine + step.y * TURN_COSINE);
}

// Returns for how many steps L keeps a crest. `gain` turns a second difference into a share of R.
INLINE int follow_line(INPUT_PARAMS, float2 place, float2 step, float gain)
{
    float reserve = 0.0f;
    for (int steps = 0; steps < LINE_STEPS; steps++) {
        const float2 ahead = step;
        float highest = -INFINITY;
#pragma unroll 1
        for (int turn = -1; turn <= 1; turn++) {
            const float2 trial = turn ? turned(ahead, turn * TURN_SINE) : ahead;
            const float2 crest = place + trial, side = LINE_SIDES * (float2)(trial.y, -trial.x);
            const float bend = gain * (blurred_between(INPUT, crest - side) +
                                       blurred_between(INPUT, crest + side) -
                                       2.0f * blurred_between(INPUT, crest));
            if (bend > highest) {
                highest = bend;
                step = trial;
            }
        }
        place += step;
        reserve = within(reserve + highest - LINE_BEND, -1.0f, LINE_RESERVE);
        if (reserve < 0.0f) {
            return steps;
        }
        if (!lies_within(place, width, height)) {
            return UNSEEN_LENGTH * steps;
        }
    }
    return LINE_STEPS;
}

// A chain of objects soon ends or turns sharply, and a rim does neither.
INLINE bool lies_on_line(INPUT_PARAMS, struct peak peak, float sigma, float sign)
{
    const float gain =
        -sign * inverse(LINE_SIDES * LINE_SIDES * LINE_STEP * LINE_STEP * peak.height);
    const float2 step = LINE_STEP * sigma * peak.axis;
    int steps = 0;
#pragma unroll 1
    for (int way = -1; way <= 1 && steps < LINE_STEPS; way += 2) {
        steps += follow_line(INPUT, peak.place, (float)way * step, gain);
    }
    return steps >= LINE_STEPS;
}

// How many places on a ring have about the spot's own level.
INLINE int count_alike(GREY_PARAMS, float2 centre, float radius, struct sides sides)
{
    float greys[RAYS];
    read_ring(GREY, centre, radius, greys);
    int alike = 0;
    for (int ray = 0; ray < RAYS; ray++) {
        alike += fabs(greys[ray] - sides.top) <= ALIKE_SHARE * sides.most_fall;
    }
    return alike;
}

// Whether the spot leans on a flat area that is wider than itself. A clump has dips.
INLINE bool is_corner(GREY_PARAMS, float2 centre, float radius, float2 uphill, struct sides sides)
{
    const float2 middle = centre + FLAT_DEPTH * radius * unit_vector(uphill);
    int misses = 0; // one is forgiven, for noise
#pragma unroll 1
    for (int halves = 2; halves > 0 && misses <= 1; halves--) {
        misses += RAYS - count_alike(GREY, middle, 0.5f * halves * FLAT_RADIUS * radius, sides);
    }
    return misses <= 1;
}

// Whether much of the spot's surroundings has its own level.
INLINE bool is_ground(GREY_PARAMS, float2 centre, float radius, struct sides sides)
{
    int alike = 0;
#pragma unroll 1
    for (int ring = 0; ring < GROUND_RINGS; ring++) {
        alike += count_alike(GREY, centre, GROUND_RING * radius * (1 << ring), sides);
    }
    return alike > GROUND_SHARE * GROUND_RINGS * RAYS;
}
