#include "analyzer/tracks/trial.h"

#include "analyzer/tracks/tuning.h"

enum { LEAST_SIGHTINGS = 3, MANY_SIGHTINGS = 100 };

// Pixels by which a track must get further from its start for that to count.
static const float LEAST_ADVANCE = 1.5F;

struct track_trial trial_start(struct box box, double time)
{
    return (struct track_trial){
        .born = time,
        .unsteady = time,
        .origin = box,
        .advanced = time,
        .rest = box_centre(box),
        .rested = time,
    };
}

// --- What it looks like

// Its side over that of the least mover.
static float relative_size(float area, const struct trial_frame *frame)
{
    return sqrtf(area / (float)frame->least_area);
}

// An object brings a sharp outline of its own. Leaves, waves and a shaken picture only shift the
// edges that the background has too.
static float contrast_of(const struct component_shape *shape, const struct trial_frame *frame)
{
    const struct evidence *sums = &shape->evidence;
    const float own = sums->picture + DIFFERENCE_WEIGHT * sums->difference -
                      BACKGROUND_WEIGHT * sums->background - MARGIN_WEIGHT * sums->margins;
    return own / MAX(sums->steps, 1) +
           SIZE_WEIGHT * (MIN(relative_size(shape->area, frame), LARGEST_SIZE) - 1);
}

// A shadow dims all the ground under it alike.
static bool looks_like_shadow(const struct evidence *sums)
{
    const float mean = sums->light / MAX(sums->samples, 1);
    const float variance = sums->light_squares / MAX(sums->samples, 1) - mean * mean;
    return mean > DARKEST_SHADOW && mean < LIGHTEST_SHADOW &&
           variance < SHADOW_DEVIATION * SHADOW_DEVIATION;
}

static void follow_mean(float *mean, float sample, float weight)
{
    *mean += weight * (sample - *mean);
}

void trial_weigh(struct track_trial *trial, const struct component_shape *whole,
                 const struct trial_frame *frame)
{
    const struct evidence *sums = &whole->evidence;
    const struct vector size = box_size(whole->box);
    trial->sightings = MIN(trial->sightings + 1, MANY_SIGHTINGS);
    const float weight = newest_weight(frame->elapsed, EVIDENCE_MEMORY, trial->sightings);
    follow_mean(&trial->brighter, (float)sums->brighter / MAX(sums->samples, 1), weight);
    follow_mean(&trial->shadowy, looks_like_shadow(sums), weight);
    follow_mean(&trial->thickness, whole->area / MAX(size.x, size.y), weight);
    if (whole->has_lamps) {
        follow_mean(&trial->contrast, LAMP_CONTRAST, weight);
        follow_mean(&trial->softness, 0, weight);
        follow_mean(&trial->sway_share, 0, weight);
        trial->ghost_seconds = 0;
        return;
    }
    follow_mean(&trial->contrast, contrast_of(whole, frame), weight);
    follow_mean(&trial->softness, (float)sums->soft / MAX(sums->steps, 1), weight);
    // By the rule of succession, since there may be few probes.
    follow_mean(&trial->sway_share, (float)(sums->swaying + 1) / (sums->probes + 2), weight);

    const float ratio = trial->mover ? MOVER_GHOST_RATIO : GHOST_RATIO;
    const bool left_behind = sums->background > ratio * sums->picture;
    const bool lit = !trial->mover && trial->softness > SOFTEST_OUTLINE;
    if (trial->rested < frame->time && (left_behind || lit)) {
        trial->ghost_seconds += frame->elapsed;
    } else {
        trial->ghost_seconds = 0;
    }
}

bool trial_is_distinct(const struct track_trial *trial, const struct target *target, int least_area)
{
    const bool glint = trial->brighter > SPECK_BRIGHTER && trial->contrast < GLINT_CONTRAST &&
                       target->area < GLINT_AREA * least_area;
    return trial->softness <= SOFTEST_OUTLINE && !glint;
}

// Whether it is more than a seam, a thread, or a patch of light or shade.
static bool has_body(const struct track_trial *trial, const struct target *target, int least_area)
{
    const struct vector size = box_size(target->box);
    return MIN(size.x, size.y) >= LEAST_WIDTH * sqrtf((float)least_area) &&
           trial->thickness * trial->thickness >= LEAST_THICKNESS * target->area &&
           trial_is_distinct(trial, target, least_area);
}

// From 0, for a track that is nothing like the restless background around it, to 1.
static float sway_doubt(const struct track_trial *trial)
{
    return MAX(trial->sway_share - LEAST_SWAY_SHARE, 0) / (1 - LEAST_SWAY_SHARE);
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

void trial_note_progress(struct track_trial *trial, const struct target *target, double time)
{
    const float gained = distance_gained(trial, target);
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

static bool has_travelled(const struct track_trial *trial, const struct target *target,
                          const struct trial_frame *frame)
{
    const struct vector size = box_size(target->box);
    const float own =
        CLAMP(TRAVEL * MIN(size.x, size.y), LEAST_TRAVEL, MOST_TRAVEL * frame->picture_side);
    const float sway = sway_doubt(trial) * LONGEST_SWAY * frame->picture_side;
    const float gained = distance_gained(trial, target);
    return gained >= MAX(MAX(own, sway), trial->swing) && gained >= STRAIGHTNESS * trial->way;
}

static bool is_steady(const struct track_trial *trial, const struct target *target,
                      const struct trial_frame *frame)
{
    // Insects, rain and snow next to an infrared lamp are bright all over, and fast for their size.
    if (trial->brighter > SPECK_BRIGHTER && trial->contrast < SPECK_CONTRAST &&
        (trial->steady_sightings < SPECK_SIGHTINGS ||
         frame->time - trial->unsteady < SPECK_SECONDS ||
         vector_length(target->velocity) > SPECK_SPEED * sqrtf(target->area))) {
        return false;
    }
    const float sightings = (float)trial->steady_sightings + 1;
    return sightings * relative_size(target->area, frame) >= STEADY_SIGHTINGS;
}

// --- The verdict

static bool proves_to_move(const struct track_trial *trial, const struct target *target,
                           const struct trial_frame *frame)
{
    return trial->sightings >= LEAST_SIGHTINGS && frame->time - trial->born >= LEAST_AGE &&
           target->area >= frame->least_area && trial->contrast >= MOVER_CONTRAST &&
           has_body(trial, target, frame->least_area) && is_steady(trial, target, frame) &&
           has_travelled(trial, target, frame);
}

// The right to stand still is earned by coming far, and kept by looking like what came. Otherwise
// a twig or a glint that once passed for a mover would be held, and never learned.
static bool has_lapsed(const struct track_trial *trial, const struct target *target,
                       const struct trial_frame *frame)
{
    // A track can also hop from one twig to the next.
    if (trial->contrast < LOST_CONTRAST || frame->time - trial->settled > TRIAL_SECONDS) {
        return true;
    }
    if (trial->furthest < (FAR_TRAVEL + FAR_SWAY * sway_doubt(trial)) * frame->picture_side) {
        const bool swung_back =
            sway_doubt(trial) > 0 && distance_gained(trial, target) < TURNED_BACK * trial->furthest;
        return swung_back || frame->time - trial->advanced > TRIAL_SECONDS;
    }
    if (frame->time - trial->rested <= TRIAL_SECONDS) {
        return false;
    }
    return target->area < MAX(LEFTOVER_AREA * trial->moving_area, frame->least_area / 2.0F) ||
           trial->contrast < MOVER_CONTRAST || !has_body(trial, target, frame->least_area);
}

static void start_again(struct track_trial *trial, const struct target *target,
                        const struct trial_frame *frame)
{
    const float swing = MAX(SWING_MARGIN * trial->furthest, LEAST_TRAVEL);
    trial->swing = CLAMP(swing, trial->swing, LONGEST_SWAY * frame->picture_side);
    trial->mover = false;
    trial->origin = target->box;
    trial->start = target->travel;
    trial->way = 0;
    trial->furthest = 0;
}

void trial_judge(struct track_trial *trial, const struct target *target,
                 const struct trial_frame *frame)
{
    if (trial->mover) {
        if (has_lapsed(trial, target, frame)) {
            start_again(trial, target, frame);
        }
    } else if (proves_to_move(trial, target, frame)) {
        trial->mover = true;
    } else if (trial->way > LEAST_TRAVEL &&
               distance_gained(trial, target) < TURNED_BACK * trial->way) {
        start_again(trial, target, frame);
    }
}

bool trial_is_held(const struct track_trial *trial, double time)
{
    if (trial->mover) {
        return true;
    }
    // What the wind or a shaking camera moves to and fro must be learned.
    if (trial->furthest < trial->swing) {
        return false;
    }
    return trial->sway_share < TRIAL_SWAY_SHARE && trial->contrast >= MOVER_CONTRAST &&
           time - trial->advanced < TRIAL_SECONDS;
}

bool trial_is_ghost(const struct track_trial *trial)
{
    return trial->ghost_seconds >= GHOST_SECONDS;
}
