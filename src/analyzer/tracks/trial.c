#include "analyzer/tracks/trial.h"

#include "analyzer/tracks/tuning.h"

// Counts of sightings stop growing here.
enum { MANY_SIGHTINGS = 100 };

struct track_trial trial_start(struct box box, double time)
{
    return (struct track_trial){
        .born = time,
        .unsteady = time,
        .origin = box,
        .advanced = time,
        .rest = box_centre(box),
        .rested = time,
        .turned_back = -INFINITY,
    };
}

// --- What it looks like

// An object brings a sharp outline of its own. Leaves, waves and a shaken picture only shift the
// edges that the background has too.
static float contrast_of(const struct evidence *sums)
{
    const float own =
        sums->picture - BACKGROUND_WEIGHT * sums->background - MARGIN_WEIGHT * sums->margins;
    return own / MAX(sums->steps, 1);
}

static void follow_mean(float *mean, float sample, float weight)
{
    *mean += weight * (sample - *mean);
}

static void weigh_outline(struct track_trial *trial, const struct evidence *sums, float weight,
                          const struct trial_frame *frame)
{
    follow_mean(&trial->contrast, contrast_of(sums), weight);
    follow_mean(&trial->softness, evidence_softness(sums), weight);
    follow_mean(&trial->old_outline,
                (float)sums->background / MAX(sums->background + sums->picture, 1), weight);
    // By the rule of succession, since there may be few probes.
    follow_mean(&trial->sway_share, (float)(sums->swaying + 1) / (sums->probes + 2), weight);
    trial->clutter = frame->clutter;

    const bool left_behind = sums->background > GHOST_RATIO * sums->picture;
    const bool lit = !trial->mover && trial->softness > SOFTEST_OUTLINE;
    if (trial->rested < frame->time && (left_behind || lit)) {
        trial->ghost_seconds += frame->elapsed;
    } else {
        trial->ghost_seconds = 0;
    }
}

// A vehicle in its own glare has no outline to be seen, and its lamps are evidence enough.
static void weigh_lamps(struct track_trial *trial, float weight)
{
    follow_mean(&trial->contrast, LAMP_CONTRAST, weight);
    follow_mean(&trial->softness, 0, weight);
    follow_mean(&trial->sway_share, 0, weight);
    trial->clutter = 0;
    trial->ghost_seconds = 0;
}

void trial_weigh(struct track_trial *trial, const struct component_shape *whole,
                 const struct trial_frame *frame)
{
    const struct evidence *sums = &whole->evidence;
    const struct vector size = box_size(whole->box);
    trial->sightings = MIN(trial->sightings + 1, MANY_SIGHTINGS);
    const float weight = newest_weight(frame->elapsed, EVIDENCE_MEMORY, trial->sightings);
    follow_mean(&trial->brighter, (float)sums->brighter / MAX(sums->samples, 1), weight);
    follow_mean(&trial->thickness, whole->area / vector_length(size), weight);
    // A few samples may agree by chance, so two more are taken not to.
    follow_mean(&trial->shade, (float)sums->shaded / (sums->inner + 2), weight);
    if (whole->has_lamps) {
        weigh_lamps(trial, weight);
    } else {
        weigh_outline(trial, sums, weight, frame);
    }
}

static bool is_bright(const struct track_trial *trial)
{
    return trial->brighter > BRIGHT_SHARE;
}

// Whether it is more than a patch of light or shade, or a thread.
static bool looks_solid(const struct track_trial *trial, const struct target *target)
{
    const float softest = is_bright(trial) ? SOFTEST_BRIGHT_OUTLINE : SOFTEST_OUTLINE;
    return trial->contrast >= MOVER_CONTRAST && trial->softness <= softest &&
           trial->thickness * trial->thickness >= LEAST_THICKNESS * target->area;
}

// --- How it moves

void trial_note_steadiness(struct track_trial *trial, bool steady, double time)
{
    if (steady) {
        trial->steady_sightings = MIN(trial->steady_sightings + 1, MANY_SIGHTINGS);
    } else {
        trial->steady_sightings = 0;
        trial->unsteady = time;
    }
    if (trial->steady_sightings >= LEAST_SIGHTINGS || !trial->mover) {
        trial->settled = time;
    }
}

// Ripples and gusts travel while their outline stays where it is, so its box must have gone too.
// The centre of a box that comes in over the border goes half as far as the thing.
static float distance_gained(const struct track_trial *trial, const struct target *target)
{
    const float shift = vector_distance(box_centre(target->box), box_centre(trial->origin));
    return MIN(vector_distance(target->travel, trial->start), 2 * shift);
}

// Pixels. Less than this is a change of its shape, and no travel.
static float least_travel(const struct target *target)
{
    const struct vector size = box_size(target->box);
    return MAX(TRAVEL * MIN(size.x, size.y), LEAST_TRAVEL);
}

// A branch goes out and comes back, again and again.
static void note_turns(struct track_trial *trial, float gained, float least_swing, double time)
{
    trial->swings = false;
    if (trial->returning) {
        trial->extreme = MIN(trial->extreme, gained);
        trial->returning = gained < trial->extreme + least_swing;
        return;
    }
    trial->extreme = MAX(trial->extreme, gained);
    if (trial->extreme - gained >= MAX(TURNED_BACK * trial->extreme, least_swing)) {
        trial->swings = time - trial->turned_back < SLOWEST_SWING;
        trial->turned_back = time;
        trial->returning = true;
    }
}

void trial_note_progress(struct track_trial *trial, const struct target *target, double time)
{
    const float gained = distance_gained(trial, target);
    note_turns(trial, gained, least_travel(target), time);
    if (gained >= trial->furthest + LEAST_ADVANCE) {
        trial->furthest = gained;
        trial->advanced = time;
    }
    const struct vector centre = box_centre(target->box);
    if (vector_distance(trial->rest, centre) > REST_REACH * box_side(target->box)) {
        trial->rest = centre;
        trial->rested = time;
        trial->moving_area = MAX(target->area, AREA_KEPT * trial->moving_area);
    }
}

// How far a track could go, in pixels, and still be only background. Doubt runs from 0 to 1.
static float sway_reach(float doubt, const struct trial_frame *frame)
{
    return doubt * LONGEST_SWAY * frame->picture_side;
}

static bool has_travelled(const struct track_trial *trial, const struct target *target,
                          const struct trial_frame *frame)
{
    const float own = MIN(least_travel(target), MOST_TRAVEL * frame->picture_side);
    const float swaying = (trial->sway_share - LEAST_SWAY_SHARE) / (1 - LEAST_SWAY_SHARE);
    const float doubt = MAX(swaying, trial->clutter);
    return distance_gained(trial, target) >= MAX(own, sway_reach(doubt, frame));
}

// Insects, rain and snow next to an infrared lamp are bright all over, but out of focus. They are
// fast for their size, or do not keep a course.
static bool may_be_speck(const struct track_trial *trial, const struct target *target, double time)
{
    if (!is_bright(trial) || trial->contrast >= SPECK_CONTRAST) {
        return false;
    }
    return trial->steady_sightings < SPECK_SIGHTINGS || time - trial->unsteady < SPECK_SECONDS ||
           vector_length(target->velocity) > SPECK_SPEED * sqrtf(target->area);
}

// The larger it is, the less could chance have put something where it was expected.
static bool is_steady(const struct track_trial *trial, const struct target *target, int least_area)
{
    const float relative_side = sqrtf(target->area / (float)least_area);
    return trial->sightings >= LEAST_SIGHTINGS &&
           (float)(trial->steady_sightings + 1) * relative_side >= STEADY_SIGHTINGS;
}

// --- The verdict

static bool proves_to_move(const struct track_trial *trial, const struct target *target,
                           const struct trial_frame *frame)
{
    return target->area >= frame->least_area && looks_solid(trial, target) &&
           is_steady(trial, target, frame->least_area) &&
           !may_be_speck(trial, target, frame->time) && has_travelled(trial, target, frame);
}

// The right to stand still is earned by coming far, and kept by looking like what came. Otherwise
// a twig or a glint that once passed for a mover would be held, and never learned.
static bool has_lapsed(const struct track_trial *trial, const struct target *target,
                       const struct trial_frame *frame)
{
    // A track can also hop from one twig to the next.
    if (frame->time - trial->settled > TRIAL_SECONDS) {
        return true;
    }
    if (trial->swings || trial->furthest < sway_reach(trial->clutter, frame)) {
        return true;
    }
    if (trial->furthest < FAR_TRAVEL * frame->picture_side) {
        return frame->time - trial->advanced > TRIAL_SECONDS;
    }
    if (frame->time - trial->rested <= TRIAL_SECONDS) {
        return false;
    }
    return target->area < MAX(LEFTOVER_AREA * trial->moving_area, frame->least_area / 2.0F) ||
           !looks_solid(trial, target);
}

void trial_judge(struct track_trial *trial, const struct target *target,
                 const struct trial_frame *frame)
{
    if (!trial->mover) {
        trial->mover = proves_to_move(trial, target, frame);
    } else if (has_lapsed(trial, target, frame)) {
        trial->mover = false;
        trial->origin = target->box;
        trial->start = target->travel;
        trial->furthest = 0;
        trial->extreme = 0;
        trial->returning = false;
    }
}

bool trial_is_beyond_sway(const struct track_trial *trial, float picture_side)
{
    return trial->furthest >= LONGEST_SWAY * picture_side;
}

bool trial_is_held(const struct track_trial *trial, double time)
{
    if (trial->mover) {
        return true;
    }
    return trial->contrast >= MOVER_CONTRAST && trial->clutter < HELD_DOUBT &&
           time - trial->advanced < TRIAL_SECONDS;
}

bool trial_is_ghost(const struct track_trial *trial)
{
    return trial->ghost_seconds >= GHOST_SECONDS;
}
