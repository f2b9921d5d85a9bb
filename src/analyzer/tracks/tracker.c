#include "analyzer/tracks/tracker.h"

#include "analyzer/tracks/pairing.h"

// Seconds for which a track goes on unseen. Only a mover may do so for longer than it was seen.
static const float COAST_SECONDS = 0.6F;
// A track starts at this much of a mover's least area.
static const float STARTING_AREA = 0.5F;
// A part, such as an oar or a head, has at most this much of a mover's area, and is within so many
// pixels of its box.
static const float PART_AREA = 0.2F;
static const float PART_REACH = 12;

static void follow_alone(struct tracker *tracker, int component, const struct pairing *pairing,
                         const struct track_frame *frame)
{
    const struct components *components = frame->components;
    const int owner = pairing->owners[component];
    struct component_shape whole = components->items[component];
    for (int c = 0; c < components->count; c++) {
        if (c != component && pairing->owners[c] == owner) {
            whole.box = box_union(whole.box, components->items[c].box);
            whole.area += components->items[c].area;
        }
    }
    struct track *track = &tracker->tracks[owner];
    track_see(track, &whole, frame);
    if (!pairing->broken[owner]) {
        track->whole_at = frame->time;
    }
}

struct interval {
    float low, high;
};

// How far to move one of a group, so that it lies in the outer interval and touches each end of
// that at which it is the outermost.
static float pull(struct interval own, struct interval group, struct interval outer)
{
    const bool first = own.low <= MAX(group.low, outer.low);
    const bool last = own.high >= MIN(group.high, outer.high);
    const float to_low_end = outer.low - own.low;
    const float to_high_end = outer.high - own.high;
    if (first && last) {
        return (to_low_end + to_high_end) / 2;
    }
    if (first) {
        return to_low_end;
    }
    return last ? to_high_end : 0;
}

static struct interval across(struct box box)
{
    return (struct interval){box.left, box.right};
}

static struct interval down(struct box box)
{
    return (struct interval){box.top, box.bottom};
}

// Tracks that share a component keep their sizes, and between them fill it.
static void follow_merged(struct tracker *tracker, int component, const struct pairing *pairing,
                          const struct track_frame *frame)
{
    const struct box outer = frame->components->items[component].box;
    struct box group = tracker->tracks[pairing->owners[component]].box;
    for (int t = 0; t < tracker->count; t++) {
        if (pairing->chosen[t] == component) {
            group = box_union(group, tracker->tracks[t].box);
        }
    }
    for (int t = 0; t < tracker->count; t++) {
        if (pairing->chosen[t] == component) {
            const struct box box = tracker->tracks[t].box;
            const float x = pull(across(box), across(group), across(outer));
            const float y = pull(down(box), down(group), down(outer));
            track_place(&tracker->tracks[t], box_moved(box, x, y), frame->time);
        }
    }
}

static void end_tracks(struct tracker *tracker, const struct pairing *pairing)
{
    int kept = 0;
    for (int t = 0; t < tracker->count; t++) {
        const struct track *track = &tracker->tracks[t];
        double timeout = COAST_SECONDS;
        if (!track->mover) {
            timeout = MIN(track->seen - track->born, COAST_SECONDS);
        }
        if (!pairing->swallowed[t] && tracker->time - track->seen <= timeout) {
            tracker->tracks[kept++] = *track;
        }
    }
    tracker->count = kept;
}

// In a full table, a smaller track that is no mover makes room: snow must not hide a car.
static struct track *find_room(struct tracker *tracker, int area)
{
    if (tracker->count < MAX_TRACKS) {
        return &tracker->tracks[tracker->count++];
    }
    struct track *smallest = NULL;
    for (struct track *track = tracker->tracks; track < tracker->tracks + MAX_TRACKS; track++) {
        if (!track->mover && 2 * track->area < area &&
            (!smallest || track->area < smallest->area)) {
            smallest = track;
        }
    }
    return smallest;
}

static void start_tracks(struct tracker *tracker, const struct pairing *pairing,
                         const struct track_frame *frame)
{
    tracker->overflow = false;
    for (int c = 0; c < frame->components->count; c++) {
        const struct component_shape *shape = &frame->components->items[c];
        if (pairing->owners[c] == NO_TRACK && shape->area >= STARTING_AREA * frame->least_area) {
            struct track *track = find_room(tracker, shape->area);
            if (track) {
                *track = track_start(shape, frame);
            } else if (shape->area >= frame->least_area) {
                tracker->overflow = true;
            }
        }
    }
}

static void mark_parts(struct tracker *tracker)
{
    const struct track *end = tracker->tracks + tracker->count;
    for (struct track *track = tracker->tracks; track < end; track++) {
        track->part = false;
        for (const struct track *whole = tracker->tracks; whole < end; whole++) {
            if (whole->mover && track->area < PART_AREA * whole->area &&
                box_overlap(box_grown(whole->box, PART_REACH), track->box) > 0) {
                track->part = true;
            }
        }
    }
}

void tracker_update(struct tracker *tracker, const struct track_frame *frame)
{
    const float elapsed = (float)(frame->time - tracker->time);
    tracker->time = frame->time;
    for (struct track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        track->box =
            box_moved(track->box, track->velocity.x * elapsed, track->velocity.y * elapsed);
    }
    struct pairing pairing;
    pairing_find(&pairing, tracker->tracks, tracker->count, frame, elapsed);
    for (int c = 0; c < frame->components->count; c++) {
        if (pairing.claims[c] == 1) {
            follow_alone(tracker, c, &pairing, frame);
        } else if (pairing.claims[c] > 1) {
            follow_merged(tracker, c, &pairing, frame);
        }
    }
    for (int c = 0; c < frame->components->count; c++) {
        const int owner = pairing.owners[c];
        tracker->moving[c] =
            pairing.claims[c] > 1 || (owner != NO_TRACK && tracker->tracks[owner].mover);
    }
    end_tracks(tracker, &pairing);
    start_tracks(tracker, &pairing, frame);
    mark_parts(tracker);
}
