#include "analyzer/tracks/track.h"

enum { LEAST_SIGHTINGS = 3, MANY_SIGHTINGS = 100 };

// Weights of the terms of a contrast, beside the picture's own step.
static const float DIFFERENCE_WEIGHT = 0.3F;
static const float BACKGROUND_WEIGHT = 0.8F;
static const float MARGIN_WEIGHT = 0.7F;
// Grey levels for each time that the side is that of the least mover, up to so many times.
static const float SIZE_WEIGHT = 4;
static const float LARGEST_SIZE = 8;

// Grey levels. A track can become a mover from MOVER_CONTRAST, and stops being one below
// LOST_CONTRAST.
static const float MOVER_CONTRAST = 11;
static const float LOST_CONTRAST = -5;
// At a full contrast it must travel this much of its narrower side, within limits in pixels and as
// a share of the picture. It needs less at a higher contrast, down to half, and more at a lower.
static const float FULL_CONTRAST = 32;
static const float TRAVEL = 0.5F;
static const float LEAST_TRAVEL = 4;
static const float MOST_TRAVEL = 0.05F;
// A sighting is steady if the expected box and the seen one share this much of the larger. The
// least mover needs so many; a larger one, which rain could not mimic, needs fewer.
static const float STEADY_OVERLAP = 0.4F;
static const float STEADY_SIGHTINGS = 4;

// A swaying branch travels too. A track whose probes all look like swaying background must travel
// LONGEST_SWAY, as a share of the picture. The distance falls with the share of such probes, to
// zero at LEAST_SWAY_SHARE.
static const float LONGEST_SWAY = 0.1F;
static const float LEAST_SWAY_SHARE = 0.35F;
// A gust passes from branch to branch, so above GUST_SWAY_SHARE up to LONGEST_GUST is added.
static const float LONGEST_GUST = 0.15F;
static const float GUST_SWAY_SHARE = 0.75F;
static const float LOST_SWAY_SHARE = 0.85F;
// A track has broken up once its area is below this share of its recent maximum.
static const float CRUMBLED = 0.33F;

// Time constants, in seconds.
static const float VELOCITY_MEMORY = 0.3F;
static const float CONTRAST_MEMORY = 0.3F;
static const float TRAVEL_MEMORY = 3;
static const float AREA_MEMORY = 2;
// Seconds. It keeps a velocity finite if two frames have the same time.
static const double SHORTEST_GAP = 1e-3;
// How far a place in a shared component is trusted, against a sighting.
static const float SHARED_TRUST = 0.5F;

// A track is at rest while it stays within this much of its side.
static const float REST_REACH = 0.25F;
// One that looks like an object is held for so many seconds before it has travelled.
static const float TRIAL_SECONDS = 2;
static const float TRIAL_SWAY_SHARE = 0.65F;
// A ghost's outline is this many times stronger in the background than in the picture.
static const float GHOST_RATIO = 1.5F;
static const float MOVER_GHOST_RATIO = 2.5F;
static const float GHOST_SECONDS = 0.5F;

static float relative_size(int area, const struct track_frame *frame)
{
    return sqrtf((float)area / frame->least_area);
}

// An object brings a sharp outline of its own. A patch of light has a soft one, and leaves, waves
// and a shaken picture only shift the edges that the background has too.
static float contrast_of(const struct component_shape *shape, const struct track_frame *frame)
{
    const struct evidence *sums = &shape->evidence;
    const float own = sums->picture + DIFFERENCE_WEIGHT * sums->difference -
                      BACKGROUND_WEIGHT * sums->background - MARGIN_WEIGHT * sums->margins;
    return own / MAX(sums->steps, 1) +
           SIZE_WEIGHT * (MIN(relative_size(shape->area, frame), LARGEST_SIZE) - 1);
}

// By the rule of succession, since there may be few probes.
static float sway_share(const struct component_shape *shape)
{
    return (float)(shape->evidence.swaying + 1) / (shape->evidence.probes + 2);
}

struct track track_start(const struct component_shape *shape, const struct track_frame *frame)
{
    return (struct track){
        .box = shape->box,
        .area = shape->area,
        .born = frame->time,
        .seen = frame->time,
        .whole_at = frame->time,
        .sightings = 1,
        .contrast = contrast_of(shape, frame),
        .sway_share = sway_share(shape),
        .origin = shape->box,
        .rest = box_centre(shape->box),
        .rested = frame->time,
    };
}

// The weight of the newest of some samples, in a running mean that starts as a plain one.
static float newest_weight(float gap, float memory, int count)
{
    return MAX(gap / (gap + memory), 1.0F / count);
}

static void move(struct track *track, struct box box, double time, float trust)
{
    const float gap = (float)MAX(time - track->seen, SHORTEST_GAP);
    const struct vector expected = box_centre(track->box), centre = box_centre(box);
    const struct vector error = {centre.x - expected.x, centre.y - expected.y};
    const bool steady =
        box_overlap(track->box, box) > STEADY_OVERLAP * MAX(box_area(box), box_area(track->box));
    if (steady || track->sightings == 1) {
        const float kept = TRAVEL_MEMORY / (TRAVEL_MEMORY + gap);
        track->travel.x = kept * track->travel.x + track->velocity.x * gap + error.x;
        track->travel.y = kept * track->travel.y + track->velocity.y * gap + error.y;
    }
    track->steadiness = CLAMP(track->steadiness + (steady ? 1 : -1), 0, MANY_SIGHTINGS);

    const float weight = trust * newest_weight(gap, VELOCITY_MEMORY, track->sightings);
    track->velocity.x += weight * error.x / gap;
    track->velocity.y += weight * error.y / gap;
    track->box = box;
    track->seen = time;
    track->sightings = MIN(track->sightings + 1, MANY_SIGHTINGS);
    if (vector_distance(track->rest, centre) > REST_REACH * box_side(box)) {
        track->rest = centre;
        track->rested = time;
    }
}

// The distance that both ends of an interval have moved in the same direction. An end that began at
// the picture's border is ignored.
static float rigid_shift(float low, float high, float new_low, float new_high, int size)
{
    const float a = new_low - low, b = new_high - high;
    if ((low <= 0) != (high >= size)) {
        return low <= 0 ? b : a;
    }
    if (a * b <= 0) {
        return 0;
    }
    return fabsf(a) < fabsf(b) ? a : b;
}

// As a share of the picture.
static float distance_from_origin(const struct track *track, const struct track_frame *frame)
{
    const struct box from = track->origin, to = track->box;
    const struct vector shift = {
        rigid_shift(from.left, from.right, to.left, to.right, frame->width),
        rigid_shift(from.top, from.bottom, to.top, to.bottom, frame->height)};
    return MIN(vector_length(shift), 2 * vector_length(track->travel)) /
           MAX(frame->width, frame->height);
}

static bool has_outrun_swaying(const struct track *track, const struct track_frame *frame)
{
    const float doubt = (track->sway_share - LEAST_SWAY_SHARE) / (1 - LEAST_SWAY_SHARE);
    const float gust = MAX(track->sway_share - GUST_SWAY_SHARE, 0) / (1 - GUST_SWAY_SHARE);
    return distance_from_origin(track, frame) >= doubt * LONGEST_SWAY + gust * LONGEST_GUST;
}

static bool has_travelled(const struct track *track, const struct track_frame *frame)
{
    const struct vector size = box_size(track->box);
    const float most = MOST_TRAVEL * MAX(frame->width, frame->height);
    const float needed = MAX(MIN(TRAVEL * MIN(size.x, size.y), most), LEAST_TRAVEL);
    return vector_length(track->travel) * MIN(track->contrast / FULL_CONTRAST, 2) >= needed;
}

static bool proves_to_move(const struct track *track, const struct track_frame *frame)
{
    return track->sightings >= LEAST_SIGHTINGS && track->area >= frame->least_area &&
           track->steadiness * relative_size(track->area, frame) >= STEADY_SIGHTINGS &&
           track->contrast >= MOVER_CONTRAST && has_travelled(track, frame) &&
           has_outrun_swaying(track, frame);
}

// Noise can pass for a mover for a moment, and would then be held, and never learned. So a mover
// must prove itself again if it turns into a swaying branch, or crumbles before it has come far.
static bool has_lapsed(const struct track *track, const struct track_frame *frame)
{
    return track->contrast < LOST_CONTRAST ||
           (track->sway_share > LOST_SWAY_SHARE && !has_outrun_swaying(track, frame)) ||
           (track->area < CRUMBLED * track->fullest && !track->came_far);
}

static void judge(struct track *track, const struct track_frame *frame)
{
    if (distance_from_origin(track, frame) >= LONGEST_SWAY) {
        track->came_far = true;
    }
    if (!track->mover) {
        track->mover = proves_to_move(track, frame);
    } else if (has_lapsed(track, frame)) {
        track->mover = false;
        track->came_far = false;
        track->origin = track->box;
        track->travel = (struct vector){0};
        track->fullest = track->area;
    }
}

void track_see(struct track *track, const struct component_shape *shape,
               const struct track_frame *frame)
{
    const float gap = (float)(frame->time - track->seen);
    move(track, shape->box, frame->time, 1);
    track->area = shape->area;
    const float weight = newest_weight(gap, CONTRAST_MEMORY, track->sightings);
    track->contrast += weight * (contrast_of(shape, frame) - track->contrast);
    track->sway_share += weight * (sway_share(shape) - track->sway_share);
    track->fullest = MAX(track->area, track->fullest * AREA_MEMORY / (AREA_MEMORY + gap));
    judge(track, frame);

    const float ratio = track->mover ? MOVER_GHOST_RATIO : GHOST_RATIO;
    const bool ghost =
        track->rested < frame->time && shape->evidence.background > ratio * shape->evidence.picture;
    if (ghost) {
        track->ghost_seconds += gap;
    } else {
        track->ghost_seconds = 0;
    }
}

void track_place(struct track *track, struct box box, double time)
{
    move(track, box, time, SHARED_TRUST);
}

bool track_is_held(const struct track *track)
{
    return track->mover ||
           (track->sway_share < TRIAL_SWAY_SHARE && track->contrast >= MOVER_CONTRAST &&
            track->seen - track->born < TRIAL_SECONDS);
}

bool track_is_absorbed(const struct track *track, double absorb)
{
    return track->seen - track->rested >= absorb || track->ghost_seconds >= GHOST_SECONDS;
}
