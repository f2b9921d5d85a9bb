#include "analyzer/tracks/movers.h"

#include "analyzer/tracks/glare.h"
#include "analyzer/tracks/necks.h"
#include "analyzer/tracks/tuning.h"

#include <string.h>

// Seconds. The background learns by the clock, so that the frame rate does not matter.
static const double TICK = 0.1;
enum { MOST_TICKS = 4 };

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

static void set_cells(struct motion *motion, struct box around, enum cell_action action)
{
    const struct box box = box_grown(around, GUIDE_REACH);
    const int left = (int)CLAMP(box.left, 0, motion->width) / MOTION_CELL;
    const int top = (int)CLAMP(box.top, 0, motion->height) / MOTION_CELL;
    const int right = divide_up((int)CLAMP(box.right, 0, motion->width), MOTION_CELL);
    const int bottom = divide_up((int)CLAMP(box.bottom, 0, motion->height), MOTION_CELL);
    for (int y = top; y < bottom && left < right; y++) {
        memset(&motion->guide->cells[y][left], action, right - left);
    }
}

// The background takes back the place of a mover that had become part of it, as the mover leaves.
static void clear_vacated(struct track *track, struct motion *motion)
{
    if (box_area(track->vacated) == 0) {
        return;
    }
    set_cells(motion, track->vacated, CELL_ABSORB);
    if (box_overlap(box_grown(track->vacated, MOTION_CELL), track->target.box) == 0) {
        track->vacated = (struct box){0};
    }
}

// A track that is absorbed ends, or goes dormant. Where one is held too, holding wins.
static void guide_cells(struct movers *movers, struct motion *motion,
                        const struct track_frame *frame, double absorb)
{
    struct tracker *tracker = &movers->tracker;
    for (int t = tracker->count - 1; t >= 0; t--) {
        struct track *track = &tracker->tracks[t];
        clear_vacated(track, motion);
        const bool ghost = trial_is_ghost(&track->trial);
        if (!ghost && frame->time - track->trial.rested < absorb) {
            continue;
        }
        if (!ghost && track->trial.mover) {
            dormant_add(&movers->dormant, track, frame);
        }
        set_cells(motion, track->target.box, CELL_ABSORB);
        tracker_remove(tracker, t);
    }
    for (int t = 0; t < tracker->count; t++) {
        if (trial_is_held(&tracker->tracks[t].trial, frame->time)) {
            set_cells(motion, tracker->tracks[t].target.box, CELL_HOLD);
        }
    }
}

// While nothing can be tracked, the background is either being learned or waiting for a picture
// that fits it. `seconds` is how long the fit has been as it is.
static void guide_without_tracks(struct motion_guide *guide, enum background_fit fit,
                                 double seconds)
{
    if (guide->age < MOTION_LEARNING_FRAMES) {
        motion_guide_learn(guide);
    } else if (fit != FIT_GOOD) {
        guide->ticks = 0;
        if (seconds >= FIT_TIMEOUTS[fit]) {
            guide->age = 0;
        }
    }
}

// Returns whether the background has been learned, and is that of the picture.
static bool judge_fit(struct movers *movers, const struct motion *motion, double time)
{
    const bool learned = motion->guide->age >= MOTION_LEARNING_FRAMES;
    enum background_fit fit = FIT_GOOD;
    if (learned) {
        fit = fit_judge(motion, movers->components.area);
    }
    if (fit != movers->fit) {
        movers->fit = fit;
        movers->fit_since = time;
    }
    return learned && fit == FIT_GOOD;
}

bool movers_find(struct movers *movers, struct motion *motion, const struct movers_request *request)
{
    const double time = request->time;
    const double pixels = motion->width * motion->height;
    const struct track_frame frame = {
        .motion = motion,
        .components = &movers->components,
        .lines = request->lines,
        .clutter = &movers->tracker.clutter,
        .time = time,
        .elapsed = (float)(time - movers->time),
        .least_area = MAX((int)(request->settings->min_size * pixels), 1),
    };
    struct motion_guide *guide = motion->guide;
    memset(guide->cells, CELL_LEARN, sizeof guide->cells);
    guide->ticks = take_ticks(movers, time);

    components_find(&movers->components, motion, (int)(SMALLEST_COMPONENT * frame.least_area));
    const bool known = judge_fit(movers, motion, time) && request->sees;
    if (known) {
        glare_find_vehicles(&movers->components, motion);
        necks_cut(&movers->components, motion, frame.least_area);
        tracker_update(&movers->tracker, &frame);
        dormant_update(&movers->dormant, &movers->tracker, &frame);
        guide_cells(movers, motion, &frame, request->settings->absorb);
    } else {
        guide_without_tracks(guide, movers->fit, time - movers->fit_since);
        movers->tracker.count = 0;
        // Those that stand can outlast a moment's blindness, but not a new background.
        if (guide->age < MOTION_LEARNING_FRAMES) {
            movers->dormant.count = 0;
        }
    }
    memset(motion->mask, 0, (size_t)motion->stride * motion->height);
    motion->mover_count = 0;
    return known;
}

void movers_clear(struct movers *movers)
{
    movers->tracker.count = 0;
    movers->tracker.clutter = (struct clutter_map){0};
    movers->dormant.count = 0;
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
        if (track->trial.mover && track->seen == tracker->time) {
            motion->movers[motion->mover_count++] = track->target.box;
        }
    }
}

bool movers_are_stirring(const struct movers *movers)
{
    const struct tracker *tracker = &movers->tracker;
    for (int t = 0; t < tracker->count; t++) {
        const struct track *track = &tracker->tracks[t];
        if (trial_is_held(&track->trial, tracker->time) && track->moves > 0 &&
            tracker->time - track->moved < TRIAL_SECONDS) {
            return true;
        }
    }
    return false;
}

void movers_change_lines(struct movers *movers, const struct line_list *before,
                         const struct line_list *after)
{
    for (int t = 0; t < movers->tracker.count; t++) {
        crossing_change_lines(&movers->tracker.tracks[t].target, before, after);
    }
    for (int i = 0; i < movers->dormant.count; i++) {
        crossing_change_lines(&movers->dormant.items[i].target, before, after);
    }
}
