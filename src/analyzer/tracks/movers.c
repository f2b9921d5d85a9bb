#include "analyzer/tracks/movers.h"

#include <string.h>

// Seconds. The background learns by the clock, so that the frame rate does not matter.
static const double TICK = 0.1;
enum { MOST_TICKS = 4 };

// Components smaller than this share of a mover's least area are ignored.
static const float SMALLEST_COMPONENT = 0.25F;
// Pixels around a track's box that are held or absorbed with it.
static const float GUIDE_REACH = 2;

// Seconds that the background waits for the picture to fit it, before it is learned again.
static const double FIT_TIMEOUTS[] = {[FIT_BLANK] = 10, [FIT_DIFFERENT] = 1};

static int take_ticks(struct movers *movers, double time)
{
    const double due = movers->spare_time + time - movers->time;
    const int ticks = (int)CLAMP(due / TICK + 1e-6, 0, MOST_TICKS);
    movers->spare_time = CLAMP(due - ticks * TICK, 0, TICK);
    movers->time = time;
    return ticks;
}

static void set_cells(struct motion *motion, const struct track *track, enum cell_action action)
{
    const struct box box = box_grown(track->box, GUIDE_REACH);
    const int left = (int)CLAMP(box.left, 0, motion->width) / MOTION_CELL;
    const int top = (int)CLAMP(box.top, 0, motion->height) / MOTION_CELL;
    const int right = divide_up((int)CLAMP(box.right, 0, motion->width), MOTION_CELL);
    const int bottom = divide_up((int)CLAMP(box.bottom, 0, motion->height), MOTION_CELL);
    for (int y = top; y < bottom && left < right; y++) {
        memset(&motion->guide->cells[y][left], action, right - left);
    }
}

// A track that is absorbed ends. Where one is held too, holding wins.
static void guide_cells(struct tracker *tracker, struct motion *motion, double absorb)
{
    int kept = 0;
    for (int t = 0; t < tracker->count; t++) {
        if (track_is_absorbed(&tracker->tracks[t], absorb)) {
            set_cells(motion, &tracker->tracks[t], CELL_ABSORB);
        } else {
            tracker->tracks[kept++] = tracker->tracks[t];
        }
    }
    tracker->count = kept;
    for (int t = 0; t < tracker->count; t++) {
        if (track_is_held(&tracker->tracks[t])) {
            set_cells(motion, &tracker->tracks[t], CELL_HOLD);
        }
    }
}

// While nothing can be tracked, the background is either being learned or waiting for a picture
// that fits it. `seconds` is how long the fit has been as it is.
static void guide_without_tracks(struct motion_guide *guide, enum background_fit fit,
                                 double seconds)
{
    guide->shade = 0;
    if (guide->age < MOTION_LEARNING_FRAMES) {
        guide->age++;
        guide->ticks = 1;
    } else if (fit != FIT_GOOD) {
        guide->ticks = 0;
        if (seconds >= FIT_TIMEOUTS[fit]) {
            guide->age = 0;
        }
    }
}

bool movers_find(struct movers *movers, struct motion *motion,
                 const struct tracking_settings *settings, double time, bool sees)
{
    const int least_area = MAX((int)(settings->min_size * motion->width * motion->height), 1);
    components_find(&movers->components, motion, (int)(SMALLEST_COMPONENT * least_area));
    struct motion_guide *guide = motion->guide;
    const bool learning = guide->age < MOTION_LEARNING_FRAMES;
    enum background_fit fit = FIT_GOOD;
    if (!learning) {
        fit = fit_judge(motion, movers->components.area);
    }
    if (fit != movers->fit) {
        movers->fit = fit;
        movers->fit_since = time;
    }

    memset(motion->mask, 0, (size_t)motion->stride * motion->height);
    motion->mover_count = 0;
    memset(guide->cells, CELL_LEARN, sizeof guide->cells);
    guide->ticks = take_ticks(movers, time);
    if (learning || fit != FIT_GOOD || !sees) {
        guide_without_tracks(guide, fit, time - movers->fit_since);
        movers_clear(movers);
        return false;
    }
    const struct track_frame frame = {&movers->components, time, motion->width, motion->height,
                                      least_area};
    repeats_look(&movers->repeats, &movers->tracker, motion, &frame);
    tracker_update(&movers->tracker, &frame);
    guide_cells(&movers->tracker, motion, settings->absorb);
    guide->shade = shade_learn(&movers->shade, motion, (float)(guide->ticks * TICK));
    return true;
}

void movers_clear(struct movers *movers)
{
    movers->tracker.count = 0;
    repeats_forget(&movers->repeats);
}

void movers_show(const struct movers *movers, struct motion *motion)
{
    const struct tracker *tracker = &movers->tracker;
    for (int c = 0; c < movers->components.count; c++) {
        if (tracker->moving[c]) {
            components_draw(&movers->components, c, motion);
        }
    }
    for (int t = 0; t < tracker->count; t++) {
        const struct track *track = &tracker->tracks[t];
        if (track->mover && track->seen == tracker->time) {
            motion->movers[motion->mover_count++] = track->box;
        }
    }
}
