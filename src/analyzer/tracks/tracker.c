#include "analyzer/tracks/tracker.h"

#include "analyzer/tracks/pairing.h"
#include "analyzer/tracks/tuning.h"

#include <string.h>

// One frame's work on the table.
struct tracker_step {
    struct tracker *tracker;
    const struct track_frame *frame;
    struct pairing pairing;
    struct box expected[MAX_TRACKS]; // each track's box, once it has been followed
    int followed;                    // how many tracks there were then
};

static bool lies_within(struct box box, struct box outer)
{
    return box_overlap(outer, box) >= WITHIN_SHARE * box_area(box);
}

static struct track_sighting sighting_of(const struct tracker_step *step, int track)
{
    const struct components *components = step->frame->components;
    const int main_component = step->pairing.chosen[track];
    struct track_sighting sighting = {main_component, .box = components->items[main_component].box};
    for (int c = 0; c < components->count; c++) {
        const struct component_shape *shape = &components->items[c];
        if (step->pairing.owners[c] == track) {
            sighting.box = box_union(sighting.box, shape->box);
            sighting.area += shape->area;
        } else if (track < step->followed && shape->area >= step->frame->least_area &&
                   lies_within(shape->box, step->expected[track])) {
            sighting.parted = true;
        }
    }
    return sighting;
}

// Whether a mover's component is mostly a patch of light around it, as from a floodlight.
static bool is_in_light(const struct track *track, int component, const struct track_frame *frame)
{
    const struct component_shape *shape = &frame->components->items[component];
    return track->trial.mover && shape->area > LIT_AREA * track->target.area &&
           track->difference <= FOUND_DIFFERENCE &&
           evidence_softness(&shape->evidence) > LIT_SOFTNESS;
}

static void see_track(struct tracker_step *step, int index)
{
    struct track *track = &step->tracker->tracks[index];
    const int component = step->pairing.chosen[index];
    if (component == NO_COMPONENT) {
        trial_note_steadiness(&track->trial, false, step->frame->time);
    } else if (step->pairing.claims[component] > 1 || is_in_light(track, component, step->frame)) {
        track_share(track, step->frame);
    } else {
        const struct track_sighting sighting = sighting_of(step, index);
        track_see(track, &sighting, step->frame);
    }
}

static bool move_alike(const struct target *a, const struct target *b)
{
    const float speed = MAX(vector_length(a->velocity), vector_length(b->velocity));
    return vector_distance(a->velocity, b->velocity) < SAME_VELOCITY * MAX(speed, box_side(a->box));
}

// Whether one is within so many of the other's sides from it.
static bool is_near(const struct target *one, const struct target *other, float sides)
{
    return box_overlap(box_grown(other->box, sides * box_side(other->box)), one->box) > 0;
}

// Someone in plain, dark clothes is evenly shaded too, but stands upright beside their companion. A
// shadow lies on the ground, and may be larger than what casts it.
static bool is_shadow_of(const struct track *shadow, const struct track *caster)
{
    return shadow->trial.shade >= MAX(SHADOW_SHARE, caster->trial.shade + SHADOW_LEAD) &&
           shadow->target.box.top > box_centre(caster->target.box).y &&
           is_near(&shadow->target, &caster->target, SHADOW_REACH);
}

// Whether a track goes with a mover as if it were a piece of it.
static bool goes_with(const struct tracker_step *step, int piece, int whole)
{
    const struct track *tracks = step->tracker->tracks;
    const struct target *own = &tracks[piece].target;
    const struct target *other = &tracks[whole].target;
    const int own_component = step->pairing.chosen[piece];
    const int other_component = step->pairing.chosen[whole];
    if (!tracks[whole].trial.mover || other_component == NO_COMPONENT || !move_alike(own, other)) {
        return false;
    }
    // The place that something has left is not the whole of it.
    if (tracks[whole].trial.contrast < 0) {
        return false;
    }
    if (is_shadow_of(&tracks[piece], &tracks[whole])) {
        return true;
    }
    if (own->area >= other->area || !is_near(own, other, PART_REACH) ||
        is_shadow_of(&tracks[whole], &tracks[piece])) {
        return false;
    }
    const bool sliver =
        tracks[piece].trial.thickness < SLIVER_THICKNESS * sqrtf((float)step->frame->least_area);
    if (sliver || own->area < PART_AREA * other->area) {
        return true;
    }
    // Two legs come in over the border before the body that joins them.
    if (box_touches_border(own->box, step->frame->motion) &&
        box_touches_border(other->box, step->frame->motion)) {
        return true;
    }
    return own_component != other_component &&
           pairing_are_parts(step->frame->components, own_component, other_component);
}

// The mover that a track goes with, or NULL.
static struct track *find_whole(const struct tracker_step *step, int piece)
{
    for (int t = 0; t < step->followed; t++) {
        if (t != piece && goes_with(step, piece, t)) {
            return &step->tracker->tracks[t];
        }
    }
    return NULL;
}

// Two movers may be pieces of one thing, or two who walk together for a while. The longer that one
// has been by itself, the longer it may go with another and still be counted.
static void weigh_independence(struct tracker_step *step, int index)
{
    struct track *track = &step->tracker->tracks[index];
    const int component = step->pairing.chosen[index];
    if (component == NO_COMPONENT) {
        return;
    }
    struct track *whole = find_whole(step, index);
    const bool joined = whole != NULL;
    if (joined && whole->independence < track->independence) {
        // The piece was found first, but it is the whole that has been by itself.
        const float lesser = whole->independence;
        whole->independence = track->independence;
        track->independence = lesser;
    }
    const float elapsed = step->frame->elapsed;
    const bool shares = step->pairing.claims[component] > 1;
    if (joined) {
        track->independence = MAX(track->independence - INDEPENDENCE_LOSS * elapsed, 0);
    } else if (shares && track->difference > FOUND_DIFFERENCE) {
        track->independence = MAX(track->independence - elapsed, 0);
    } else if (!shares) {
        track->independence = MIN(track->independence + elapsed, MOST_INDEPENDENCE);
    }
    track->swallowed =
        step->pairing.owners[component] != index && track->independence < MERGING_INDEPENDENCE;

    const float needed = track->parted ? PARTED_INDEPENDENCE : COUNTED_INDEPENDENCE;
    track->target.standing = TARGET_ON_TRIAL;
    if (joined && track->independence == 0) {
        track->target.standing = TARGET_PART;
    } else if (track->trial.mover && track->independence >= needed) {
        track->target.standing = TARGET_COUNTED;
    }
}

// In a full table, a smaller track that is no mover makes room: snow must not hide a car.
static int find_room(struct tracker *tracker, int area)
{
    if (tracker->count < MAX_TRACKS) {
        return tracker->count++;
    }
    int smallest = NO_TRACK;
    float least = area / 2.0F;
    for (int t = 0; t < MAX_TRACKS; t++) {
        const struct track *track = &tracker->tracks[t];
        if (!track->trial.mover && track->target.area < least) {
            smallest = t;
            least = track->target.area;
        }
    }
    return smallest;
}

// The mover in whose box a new component has appeared, or NULL.
static const struct track *find_parent(const struct tracker_step *step, struct box box)
{
    for (int t = 0; t < step->followed; t++) {
        const struct track *track = &step->tracker->tracks[t];
        if (track->trial.mover && lies_within(box, step->expected[t])) {
            return track;
        }
    }
    return NULL;
}

static void start_track(struct tracker_step *step, int index, int component)
{
    struct pairing *pairing = &step->pairing;
    const struct components *components = step->frame->components;
    for (int c = 0; c < components->count; c++) {
        if (pairing->owners[c] == index) {
            pairing->owners[c] = MAX_TRACKS; // its track has had to make room
        }
    }
    pairing_add(pairing, index, component, components);
    const struct track_sighting sighting = sighting_of(step, index);
    struct track track = track_start(&sighting, step->frame);
    track.target.id = ++step->tracker->last_id;
    const struct track *parent = find_parent(step, sighting.box);
    if (parent) {
        track.parted = true;
        track.target.velocity = parent->target.velocity;
        crossing_take_over(&track.target, &parent->target, step->frame->lines);
    }
    step->tracker->tracks[index] = track;
}

static void start_tracks(struct tracker_step *step)
{
    const struct track_frame *frame = step->frame;
    step->tracker->overflow = false;
    for (int c = 0; c < frame->components->count; c++) {
        const int area = frame->components->items[c].area;
        if (step->pairing.owners[c] != NO_TRACK || area < STARTING_AREA * frame->least_area) {
            continue;
        }
        const int index = find_room(step->tracker, area);
        if (index != NO_TRACK) {
            start_track(step, index, c);
        } else if (area >= frame->least_area) {
            step->tracker->overflow = true;
        }
    }
}

void tracker_remove(struct tracker *tracker, int index)
{
    tracker->count--;
    memmove(&tracker->tracks[index], &tracker->tracks[index + 1],
            (tracker->count - index) * sizeof tracker->tracks[0]);
}

struct track *tracker_find_heir(struct tracker *tracker, const struct target *earlier)
{
    const struct box reach = box_grown(earlier->box, HEIR_REACH * box_side(earlier->box));
    for (struct track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        const struct target *target = &track->target;
        const struct vector away =
            vector_difference(box_centre(target->box), box_centre(earlier->box));
        if (track->trial.mover && track->seen == tracker->time && target->id > earlier->id &&
            target->area >= HEIR_AREA * earlier->area &&
            box_overlap(reach, track->trial.origin) > 0 && vector_dot(away, target->velocity) > 0) {
            return track;
        }
    }
    return NULL;
}

// A mover that has gone behind a post, or fallen to pieces, may come out as a new track.
static void hand_over(struct tracker *tracker, struct track *lost, const struct track_frame *frame)
{
    struct track *heir = tracker_find_heir(tracker, &lost->target);
    if (heir && heir->trial.born > lost->seen - HEIR_SECONDS) {
        track_succeed(heir, &lost->target, frame->lines);
        lost->swallowed = true;
    }
}

// Only a mover may go on unseen for longer than it was seen.
static bool has_ended(const struct track *track, double time)
{
    double timeout = MIN(track->seen - track->trial.born, TRIAL_COAST_SECONDS);
    if (track->trial.mover) {
        timeout = COAST_SECONDS;
    }
    return track->swallowed || time - track->seen > timeout;
}

// Whether a track that has ended was nothing. The pieces that come and go around a real mover are
// no reason to doubt the next one.
static bool was_false(const struct tracker *tracker, const struct track *ended, float picture_side)
{
    if (ended->trial.sightings < CLUTTER_SIGHTINGS ||
        trial_is_beyond_sway(&ended->trial, picture_side)) {
        return false;
    }
    for (int t = 0; t < tracker->count; t++) {
        const struct track *other = &tracker->tracks[t];
        if (other->trial.mover && trial_is_beyond_sway(&other->trial, picture_side) &&
            is_near(&ended->target, &other->target, PART_REACH)) {
            return false;
        }
    }
    return true;
}

static void end_tracks(struct tracker *tracker, const struct track_frame *frame)
{
    for (int t = tracker->count - 1; t >= 0; t--) {
        struct track *track = &tracker->tracks[t];
        if (track->trial.mover && track->seen < frame->time) {
            hand_over(tracker, track, frame);
        }
        if (track->trial.swings && track->seen == frame->time) {
            clutter_add(&tracker->clutter, &track->target);
        }
        if (has_ended(track, frame->time)) {
            if (was_false(tracker, track, motion_longer_side(frame->motion))) {
                clutter_add(&tracker->clutter, &track->target);
            }
            tracker_remove(tracker, t);
        }
    }
}

void tracker_update(struct tracker *tracker, const struct track_frame *frame)
{
    tracker->time = frame->time;
    clutter_fade(&tracker->clutter, frame->elapsed);
    struct tracker_step step = {tracker, frame, .followed = tracker->count};
    for (int t = 0; t < step.followed; t++) {
        track_follow(&tracker->tracks[t], frame);
        step.expected[t] = tracker->tracks[t].target.box;
    }
    pairing_find(&step.pairing, tracker->tracks, step.followed, frame);
    for (int t = 0; t < step.followed; t++) {
        see_track(&step, t);
    }
    for (int t = 0; t < step.followed; t++) {
        weigh_independence(&step, t);
    }
    for (int c = 0; c < frame->components->count; c++) {
        const int owner = step.pairing.owners[c];
        tracker->moving[c] = owner != NO_TRACK && tracker->tracks[owner].trial.mover;
    }
    start_tracks(&step);
    end_tracks(tracker, frame);
}
