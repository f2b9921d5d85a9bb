#include "analyzer/tracks/dormant.h"

#include "analyzer/tracks/tuning.h"

#include <stdlib.h>
#include <string.h>

// The background may be scaled to a new exposure at once, by up to about this factor.
static const float MOST_GAIN = 1.4F;

static int level_at(const uint8_t *plane, const struct motion *motion,
                    struct appearance_sample sample)
{
    return plane[sample.y * motion->stride + sample.x];
}

static void take_levels(struct track_appearance *appearance, const uint8_t *plane,
                        const struct motion *motion)
{
    for (int i = 0; i < appearance->count; i++) {
        appearance->samples[i].level = level_at(plane, motion, appearance->samples[i]);
    }
}

static void remove_at(struct dormant_movers *dormant, int index)
{
    dormant->count--;
    memmove(&dormant->items[index], &dormant->items[index + 1],
            (dormant->count - index) * sizeof dormant->items[0]);
}

void dormant_add(struct dormant_movers *dormant, const struct track *track,
                 const struct track_frame *frame)
{
    if (dormant->count == MAX_DORMANT) {
        remove_at(dormant, 0);
    }
    const struct motion *motion = frame->motion;
    struct dormant_mover *mover = &dormant->items[dormant->count++];
    *mover = (struct dormant_mover){track->target, track->appearance, .seen = frame->time,
                                    .confirmed = frame->time};
    for (int i = 0; i < mover->appearance.count; i++) {
        struct appearance_sample *sample = &mover->appearance.samples[i];
        sample->x = (int16_t)CLAMP(sample->x + lroundf(track->shift.x), 0, motion->width - 1);
        sample->y = (int16_t)CLAMP(sample->y + lroundf(track->shift.y), 0, motion->height - 1);
    }
    mover->ground = mover->appearance;
    take_levels(&mover->appearance, motion->picture, motion);
    take_levels(&mover->ground, motion->background, motion);
}

// The mean difference in levels, once the two have about the same brightness.
static float difference_from(const struct track_appearance *appearance, const uint8_t *plane,
                             const struct motion *motion)
{
    int own = 1;
    int seen = 1;
    for (int i = 0; i < appearance->count; i++) {
        own += appearance->samples[i].level;
        seen += level_at(plane, motion, appearance->samples[i]);
    }
    const float gain = CLAMP((float)seen / (float)own, 1 / MOST_GAIN, MOST_GAIN);
    float sum = 0;
    for (int i = 0; i < appearance->count; i++) {
        const struct appearance_sample sample = appearance->samples[i];
        sum += fabsf(gain * sample.level - (float)level_at(plane, motion, sample));
    }
    return sum / (float)MAX(appearance->count, 1);
}

static bool shows_in(const struct dormant_mover *mover, const uint8_t *plane,
                     const struct motion *motion)
{
    const float difference = difference_from(&mover->appearance, plane, motion);
    return difference < TRUSTED_DIFFERENCE &&
           difference < difference_from(&mover->ground, plane, motion);
}

// How far an interval has moved, if it and its old place together now span `low` to `high`.
static float shift_to_lead(float old_low, float old_high, float low, float high)
{
    return MIN(low - old_low, 0) + MAX(high - old_high, 0);
}

// The heir's box holds both the mover and the place that it has left, which the background must
// take back.
static void wake(const struct dormant_mover *mover, struct track *heir,
                 const struct track_frame *frame)
{
    const struct box old = mover->target.box;
    const struct box both = heir->target.box;
    const struct vector shift = {shift_to_lead(old.left, old.right, both.left, both.right),
                                 shift_to_lead(old.top, old.bottom, both.top, both.bottom)};
    heir->target.box = box_moved(old, shift);
    heir->vacated = old;
    heir->vacated_at = vector_difference(heir->target.travel, shift);
    track_succeed(heir, &mover->target, frame->lines);
}

// Returns whether it is still dormant.
static bool look_for(struct dormant_mover *mover, struct tracker *tracker,
                     const struct track_frame *frame)
{
    const struct motion *motion = frame->motion;
    if (shows_in(mover, motion->background, motion)) {
        // So it keeps up with the light through the day.
        take_levels(&mover->appearance, motion->background, motion);
        mover->confirmed = frame->time;
    }
    if (shows_in(mover, motion->picture, motion)) {
        mover->seen = frame->time;
        return true;
    }
    struct track *heir = tracker_find_heir(tracker, &mover->target);
    if (heir) {
        wake(mover, heir, frame);
        return false;
    }
    return frame->time - mover->confirmed < DORMANT_TIMEOUT;
}

void dormant_update(struct dormant_movers *dormant, struct tracker *tracker,
                    const struct track_frame *frame)
{
    for (int i = dormant->count - 1; i >= 0; i--) {
        if (!look_for(&dormant->items[i], tracker, frame)) {
            remove_at(dormant, i);
        }
    }
}
