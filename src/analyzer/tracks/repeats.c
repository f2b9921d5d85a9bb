#include "analyzer/tracks/repeats.h"

#include <stdlib.h>

// Seconds. After longer than this, nobody is where their speed would have put them.
static const double LONGEST_REPEAT = 2;
// Grey levels by which coding a picture again may change a pixel.
static const int CODING_NOISE = 10;
// A new picture differs in at least this share of the least mover's area.
static const float CHANGED_SHARE = 0.1F;

static bool is_new_picture(const struct repeats *repeats, const struct motion *motion,
                           int least_area)
{
    const float enough = CHANGED_SHARE * least_area / (REPEAT_SAMPLE_STEP * REPEAT_SAMPLE_STEP);
    int changed = 0;
    for (int y = 0; y < motion->height && changed <= enough; y += REPEAT_SAMPLE_STEP) {
        const uint8_t *row = motion->picture + (size_t)y * motion->stride;
        const uint8_t *sample = repeats->samples[y / REPEAT_SAMPLE_STEP];
        for (int x = 0; x < motion->width; x += REPEAT_SAMPLE_STEP) {
            changed += abs(row[x] - *sample++) > CODING_NOISE;
        }
    }
    return changed > enough;
}

static void take_samples(struct repeats *repeats, const struct motion *motion)
{
    for (int y = 0; y < motion->height; y += REPEAT_SAMPLE_STEP) {
        const uint8_t *row = motion->picture + (size_t)y * motion->stride;
        uint8_t *sample = repeats->samples[y / REPEAT_SAMPLE_STEP];
        for (int x = 0; x < motion->width; x += REPEAT_SAMPLE_STEP) {
            *sample++ = row[x];
        }
    }
}

// The sum, over the movers, of how well each one's expected box matches some component, from 0
// to 1.
static float fit_of(const struct tracker *tracker, const struct track_frame *frame)
{
    const float elapsed = (float)(frame->time - tracker->time);
    float fit = 0;
    for (int t = 0; t < tracker->count; t++) {
        const struct track *track = &tracker->tracks[t];
        const struct box expected =
            box_moved(track->box, track->velocity.x * elapsed, track->velocity.y * elapsed);
        float best = 0;
        for (int c = 0; track->mover && c < frame->components->count; c++) {
            const struct box seen = frame->components->items[c].box;
            best = MAX(best, box_overlap(expected, seen) / MAX(box_area(expected), box_area(seen)));
        }
        fit += best;
    }
    return fit;
}

void repeats_look(struct repeats *repeats, struct tracker *tracker, const struct motion *motion,
                  const struct track_frame *frame)
{
    if (tracker->count == 0 && repeats->before.count == 0) {
        return;
    }
    if (frame->time - repeats->before.time > LONGEST_REPEAT) {
        repeats_forget(repeats);
    }
    if (!is_new_picture(repeats, motion, frame->least_area)) {
        if (!repeats->repeating) {
            repeats->before = *tracker;
        }
        repeats->repeating = true;
        return;
    }
    if (fit_of(&repeats->before, frame) > fit_of(tracker, frame)) {
        *tracker = repeats->before;
    }
    repeats_forget(repeats);
    repeats->repeating = false;
    take_samples(repeats, motion);
}

void repeats_forget(struct repeats *repeats)
{
    repeats->before.count = 0;
}
