// Chooses the channel in which most of the frame stands out as objects do, and makes a plane of it.
#include "lib/frame.cl"
#include "objects/sampling.cl"
#include "objects/shared.h"
#include "objects/tuning.h"

#define LUMA 0
#define CONTRAST_SAMPLES 4096

constant float mixes[4 * CHOICE_CHANNELS] = {MIXES};

#define INNER_POINTS 4
#define OUTER_POINTS 8
// Around a place, in diameters: within an object there, and then clear of it.
constant float points[INNER_POINTS + OUTER_POINTS][2] = {
    {0.2f, 0}, {0, 0.2f}, {-0.2f, 0},   {0, -0.2f},    {1, 0},         {0, 1},
    {-1, 0},   {0, -1},   {0.7f, 0.7f}, {-0.7f, 0.7f}, {-0.7f, -0.7f}, {0.7f, -0.7f},
};

INLINE float3 samples_at(FRAME_PARAMS, int x, int y)
{
    return (float3)(sample_of(row_of(frame, offset0, stride0, 0, y), 0, x),
                    sample_of(row_of(frame, offset1, stride1, 1, y), 1, x),
                    sample_of(row_of(frame, offset2, stride2, 2, y), 2, x));
}

INLINE float weigh(float3 samples, int channel)
{
    constant float *weights = mixes + 4 * channel;
    return weights[0] * samples.x + weights[1] * samples.y + weights[2] * samples.z;
}

// NaN is 0.
INLINE int nearest_level(float level)
{
    return (int)(level > 0.0f ? (level < 255.0f ? level + 0.5f : 255.0f) : 0.0f);
}

// The inner points' mean less the outer points'.
INLINE float3 contrast_at(FRAME_PARAMS, int width, int height, int2 place, float diameter)
{
    float3 sum = 0.0f;
#pragma unroll 1
    for (int i = 0; i < INNER_POINTS + OUTER_POINTS; i++) {
        const int x = clamp(place.x + (int)(diameter * points[i][0]), 0, width - 1);
        const int y = clamp(place.y + (int)(diameter * points[i][1]), 0, height - 1);
        const float weight = i < INNER_POINTS ? 1.0f / INNER_POINTS : -1.0f / OUTER_POINTS;
        sum += weight * samples_at(FRAME, x, y);
    }
    return sum;
}

// How many places stand out. None counts for more than 1, so that a channel which shows all the
// objects beats one which shows some of them very well.
INLINE float score(local const uint *sizes, local const uint *rises)
{
    const float least = CLUTTER_FACTOR * quantile(sizes, GREY_LEVELS, 0.5f) + LEAST_LEVELS;
    const float per_level = inverse(least);
    float places = 0.0f;
    for (int level = 0; level < GREY_LEVELS; level++) {
        places += rises[level] * clamp(level * per_level - 1.0f, 0.0f, 1.0f);
    }
    return places;
}

// One work-group.
KERNEL choose_channel(FRAME_PARAMS, int width, int height, float diameter, float sign,
                      int frame_number, global struct channel_choice *choice)
{
    // For each channel, histograms of the contrast either way, and in the objects' direction.
    local uint sizes[CHOICE_CHANNELS * GREY_LEVELS], rises[CHOICE_CHANNELS * GREY_LEVELS];
    clear_local(sizes, CHOICE_CHANNELS * GREY_LEVELS);
    clear_local(rises, CHOICE_CHANNELS * GREY_LEVELS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (i, CONTRAST_SAMPLES) {
        const float3 contrast =
            sign * contrast_at(FRAME, width, height, scatter(i, width, height), diameter);
        for (int channel = 0; channel < CHOICE_CHANNELS; channel++) {
            const float levels = weigh(contrast, channel);
            tally(sizes + channel * GREY_LEVELS + nearest_level(fabs(levels)), 1);
            tally(rises + channel * GREY_LEVELS + nearest_level(levels), 1);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (group_place() == 0) {
        int best = LUMA;
        for (int channel = 0; channel < CHOICE_CHANNELS; channel++) {
            const float now = score(sizes + channel * GREY_LEVELS, rises + channel * GREY_LEVELS);
            const float before = frame_number ? choice->scores[channel] : now;
            choice->scores[channel] = before + SCORE_RATE * (now - before);
            best = choice->scores[channel] > choice->scores[best] ? channel : best;
        }
        const int held = frame_number ? choice->channel : LUMA;
        const bool leads = choice->scores[best] > LEAD_FACTOR * choice->scores[held] + LEAD_PLACES;
        choice->channel = leads ? best : held;
    }
}

// The input is the luma.
KERNEL take_channel(INPUT_PARAMS, FRAME_PARAMS, global const struct channel_choice *choice,
                    global uchar *out)
{
    const int channel = choice->channel;
    EACH_VECTOR (left, y) {
        const int first = y * stride + left;
        if (channel == LUMA) {
            *(global ucharn *)(out + first) = load_bytes(bytes + first);
            continue;
        }
#define PIXEL_OF_LANE(digit) weigh(samples_at(FRAME, min(left + 0x##digit, width - 1), y), channel)
        const floatn levels = (floatn)(FOR_LANES(PIXEL_OF_LANE)) + mixes[4 * channel + 3];
        write_vector(out, 0, first, levels * (1.0f / 255));
    }
}
