// A frame is placed in two steps. First its stamp, its arrival or its number gives a position on
// the timeline. Then positions that are bunched together are spread.
#include "source/frame_clock.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

// Matroska and FLV round their stamps to this many seconds.
static const double STAMP_ROUNDING = 0.001;
// Seconds by which a live frame's stamp may jump ahead of its arrival.
static const double LONGEST_LIVE_JUMP = 1;
// Seconds by which a stamp that is not live may jump, if there is no next stamp to confirm it.
static const double LONGEST_UNCONFIRMED_JUMP = 10;
// Seconds by which a live source's stamps may run ahead of the arrivals, or behind. Some cameras
// stamp at a rate that they do not keep, and a rule's seconds must be real ones.
static const double LONGEST_DRIFT = 3;

// A frame is in a burst if it follows another within this share of the usual interval. The limit is
// lower for stamps, because a camera may really vary its rate.
static const double BURST_SHARE_OF_ARRIVALS = 0.5;
static const double BURST_SHARE_OF_STAMPS = 0.25;
// Frames that are more seconds apart than this are never in a burst.
static const double LONGEST_BURST_STEP = 0.05;
// Seconds by which spreading may move a frame from its position.
static const double LONGEST_SPREAD = 2;
// When spreading has pushed the time ahead of the position, time advances at this fraction of its
// normal pace until the two agree again.
static const double RECOVERY_PACE = 0.75;
// A frame is late after this many usual intervals.
static const double LATE_INTERVALS = 1.5;

struct frame_timing frame_timing_make(uint64_t number, double fps)
{
    return (struct frame_timing){
        .number = number,
        .fps = fps,
        .stamp = NAN,
        .arrival = NAN,
        .next_stamp = NAN,
        .next_arrival = NAN,
    };
}

static void assume_interval(struct frame_clock *clock, double interval)
{
    for (int i = 0; i < FRAME_CLOCK_INTERVALS; i++) {
        clock->intervals[i] = interval;
    }
}

// The median, so that a stall or a loss does not count.
double frame_clock_interval(const struct frame_clock *clock)
{
    double median = INFINITY;
    for (int i = 0; i < FRAME_CLOCK_INTERVALS; i++) {
        int at_most = 0;
        for (int j = 0; j < FRAME_CLOCK_INTERVALS; j++) {
            if (clock->intervals[j] <= clock->intervals[i]) {
                at_most++;
            }
        }
        if (at_most > FRAME_CLOCK_INTERVALS / 2) {
            median = MIN(median, clock->intervals[i]);
        }
    }
    return median;
}

static double frames_since_last(const struct frame_clock *clock, const struct frame_timing *timing)
{
    return (double)(timing->number - clock->last.number);
}

static double usual_step(const struct frame_clock *clock, const struct frame_timing *timing)
{
    return frames_since_last(clock, timing) * frame_clock_interval(clock);
}

// Where the stated rate puts a frame. It divides once instead of adding up intervals, so that frame
// 30 at 30 frames a second is at exactly 1.
static double steady_position(const struct frame_clock *clock, uint64_t number)
{
    return clock->steady_position + (double)(number - clock->steady_number) / clock->last.fps;
}

// Where the frame would be if it had no stamp.
static double unstamped_position(const struct frame_clock *clock, const struct frame_timing *timing)
{
    if (!isnan(timing->arrival)) {
        return clock->position + (timing->arrival - clock->last.arrival);
    }
    if (isnan(clock->stamp_offset)) {
        return steady_position(clock, timing->number);
    }
    return clock->position + usual_step(clock, timing);
}

// Whether the frame's stamp, with this offset, is plausible after the last frame.
static bool is_plausible(const struct frame_clock *clock, const struct frame_timing *timing,
                         double offset)
{
    const double position = timing->stamp + offset;
    const double next = timing->next_stamp + offset;
    if (isnan(position) || position <= clock->position) {
        return false;
    }
    if (next > clock->position && next < position) {
        return false;
    }
    const double expected = clock->position + usual_step(clock, timing);
    if (!isnan(timing->arrival)) {
        const double arrived = timing->arrival + clock->arrival_offset;
        return position <= MAX(expected, arrived) + LONGEST_LIVE_JUMP;
    }
    return !isnan(next) || position <= expected + LONGEST_UNCONFIRMED_JUMP;
}

// A single implausible stamp is treated as an outlier. If the next stamp continues from it, the
// source's clock was reset, as happens where recordings are joined.
static double stamped_position(struct frame_clock *clock, const struct frame_timing *timing)
{
    if (!is_plausible(clock, timing, clock->stamp_offset)) {
        if (!is_plausible(clock, timing, clock->trial_offset)) {
            const double position = unstamped_position(clock, timing);
            clock->trial_offset = position - timing->stamp;
            return position;
        }
        clock->stamp_offset = clock->trial_offset;
    }
    clock->trial_offset = NAN;

    const double position = timing->stamp + clock->stamp_offset;
    if (isnan(timing->arrival)) {
        return position;
    }
    const double arrived = timing->arrival + clock->arrival_offset;
    const double held = CLAMP(position, arrived - LONGEST_DRIFT, arrived + LONGEST_DRIFT);
    clock->stamp_offset += held - position;
    return held;
}

static double find_position(struct frame_clock *clock, const struct frame_timing *timing)
{
    double position;
    if (isnan(timing->stamp)) {
        position = unstamped_position(clock, timing);
    } else {
        position = stamped_position(clock, timing);
    }
    const double steady = steady_position(clock, timing->number);
    if (fabs(position - steady) <= STAMP_ROUNDING && steady > clock->position) {
        position = steady;
    }
    if (position != steady || timing->fps != clock->last.fps) {
        clock->steady_number = timing->number;
        clock->steady_position = position;
    }
    return position;
}

// Frames that are fewer seconds apart than this are in a burst.
static double burst_step(const struct frame_clock *clock, const struct frame_timing *timing)
{
    const double interval = frame_clock_interval(clock);
    if (isnan(timing->stamp) && !isnan(timing->arrival)) {
        return MIN(BURST_SHARE_OF_ARRIVALS * interval, LONGEST_BURST_STEP);
    }
    return MIN(BURST_SHARE_OF_STAMPS * MIN(interval, 1 / timing->fps), LONGEST_BURST_STEP);
}

// The last frame of a burst is the one that is on time, so the interval is measured between those.
static void end_burst(struct frame_clock *clock)
{
    const uint64_t frames = clock->last.number - clock->burst_number;
    if (frames > 0) {
        memmove(clock->intervals + 1, clock->intervals,
                sizeof clock->intervals - sizeof clock->intervals[0]);
        clock->intervals[0] = (clock->position - clock->burst_position) / (double)frames;
    }
    clock->burst_number = clock->last.number;
    clock->burst_position = clock->position;
}

static bool starts_burst(const struct frame_clock *clock, const struct frame_timing *timing)
{
    double until_next = timing->next_stamp - timing->stamp;
    if (isnan(timing->stamp)) {
        until_next = timing->next_arrival - timing->arrival;
    }
    return until_next >= 0 && until_next < burst_step(clock, timing);
}

static double spread(struct frame_clock *clock, const struct frame_timing *timing, double position)
{
    const double step = position - clock->position;
    const double frames = frames_since_last(clock, timing);
    if (step < frames * burst_step(clock, timing)) {
        const double spread_time = clock->time + usual_step(clock, timing);
        if (spread_time <= position + LONGEST_SPREAD) {
            return spread_time;
        }
        // No burst lasts this long, so the source has become faster.
        assume_interval(clock, step / frames);
    }
    end_burst(clock);

    const double usual = usual_step(clock, timing);
    double time = position;
    if (starts_burst(clock, timing)) {
        time = CLAMP(clock->time + usual, position - LONGEST_SPREAD, position);
    }
    return MAX(time, clock->time + RECOVERY_PACE * MIN(step, usual));
}

// Frames that were lost before the first one still take up time, so it may be placed after 0.
static void start(struct frame_clock *clock, const struct frame_timing *timing)
{
    const double position = (double)timing->number / timing->fps;
    *clock = (struct frame_clock){
        .started = true,
        .last = *timing,
        .position = position,
        .time = position,
        .stamp_offset = position - timing->stamp,
        .arrival_offset = position - timing->arrival,
        .trial_offset = NAN,
        .burst_number = timing->number,
        .burst_position = position,
    };
    assume_interval(clock, 1 / timing->fps);
}

double frame_clock_place(struct frame_clock *clock, const struct frame_timing *timing)
{
    if (!clock->started) {
        start(clock, timing);
        return clock->time;
    }
    if (timing->fps != clock->last.fps) {
        assume_interval(clock, 1 / timing->fps);
    }
    const double position = find_position(clock, timing);
    // The smallest step keeps apart even frames that arrive in the same tick of the clock.
    clock->time = MAX(spread(clock, timing, position), nextafter(clock->time, INFINITY));
    clock->position = position;
    clock->last = *timing;
    return clock->time;
}

double frame_clock_lookahead(const struct frame_clock *clock, const struct frame_timing *timing)
{
    if (!clock->started) {
        return 0;
    }
    double step = timing->stamp - clock->last.stamp;
    if (isnan(timing->stamp)) {
        step = timing->arrival - clock->last.arrival;
    }
    if (step > LATE_INTERVALS * usual_step(clock, timing)) {
        return burst_step(clock, timing);
    }
    return 0;
}
