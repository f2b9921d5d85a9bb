#include "analyzer/tracks/pairing.h"

// How fast the search area around a track's predicted box grows, in pictures a second. It grows
// faster while the track's velocity is unknown, and stops growing after LONGEST_GAP seconds.
static const float SEARCH_SPEED = 0.1F;
static const float FIRST_SEARCH_SPEED = 0.4F;
static const float LONGEST_GAP = 0.25F;
static const float LEAST_FIT = 0.05F; // intersection over union

// A track has merged into a component that covers this much of it. It is followed there if it has
// lasted so many seconds.
static const float MERGED_SHARE = 0.4F;
static const float LEAST_MERGING_AGE = 0.3F;
// Two tracks are of one thing if they share this much of the smaller, and their velocities differ
// by less than this much of the faster.
static const float SAME_PLACE = 0.6F;
static const float SAME_VELOCITY = 0.4F;

// A component is a fragment of a track if FRAGMENT_SHARE of it is within FRAGMENT_REACH pixels of
// the track's predicted box. A large fragment and the track must also fill FRAGMENT_FILL of the box
// around both, and it becomes a separate object after LONGEST_APART seconds.
static const float FRAGMENT_SHARE = 0.5F;
static const float FRAGMENT_REACH = 2;
static const float FRAGMENT_FILL = 0.5F;
static const float LONGEST_APART = 0.2F;
// A fragment is large from this share of the main piece's area.
static const float LARGE_FRAGMENT = 0.08F;

struct candidate {
    int component; // or NO_COMPONENT
    float fit;
};

// The unclaimed component with the greatest intersection over union. Both boxes are grown by how
// far the track may have strayed. Any mover's fit is above any other track's.
static struct candidate best_for(const struct track *track, const struct pairing *pairing,
                                 const struct track_frame *frame, float elapsed)
{
    const float speed = track->sightings > 1 ? SEARCH_SPEED : FIRST_SEARCH_SPEED;
    const float margin = speed * MAX(frame->width, frame->height) * MIN(elapsed, LONGEST_GAP) / 2;
    const struct box expected = box_grown(track->box, margin);
    struct candidate best = {NO_COMPONENT, LEAST_FIT};
    for (int c = 0; c < frame->components->count; c++) {
        if (pairing->claims[c] > 0) {
            continue;
        }
        const struct box box = box_grown(frame->components->items[c].box, margin);
        const float overlap = box_overlap(expected, box);
        const float fit = overlap / (box_area(expected) + box_area(box) - overlap);
        if (fit > best.fit) {
            best = (struct candidate){c, fit};
        }
    }
    if (track->mover) {
        best.fit += 1;
    }
    return best;
}

// One to one, the best pairs first.
static void pair_singly(struct pairing *pairing, const struct track *tracks, int count,
                        const struct track_frame *frame, float elapsed)
{
    struct candidate candidates[MAX_TRACKS];
    for (int t = 0; t < count; t++) {
        candidates[t] = best_for(&tracks[t], pairing, frame, elapsed);
    }
    for (;;) {
        int best = NO_TRACK;
        for (int t = 0; t < count; t++) {
            const bool open =
                pairing->chosen[t] == NO_COMPONENT && candidates[t].component != NO_COMPONENT;
            if (open && (best == NO_TRACK || candidates[t].fit > candidates[best].fit)) {
                best = t;
            }
        }
        if (best == NO_TRACK) {
            return;
        }
        const int component = candidates[best].component;
        if (pairing->claims[component]) {
            candidates[best] = best_for(&tracks[best], pairing, frame, elapsed);
        } else {
            pairing->chosen[best] = component;
            pairing->owners[component] = best;
            pairing->claims[component] = 1;
        }
    }
}

static bool are_same_object(const struct track *a, const struct track *b)
{
    const float speed = MAX(vector_length(a->velocity), vector_length(b->velocity));
    return box_overlap(a->box, b->box) > SAME_PLACE * MIN(box_area(a->box), box_area(b->box)) &&
           vector_distance(a->velocity, b->velocity) < SAME_VELOCITY * MAX(speed, box_side(a->box));
}

// A track with no component of its own may have merged with another.
static void pair_merged(struct pairing *pairing, const struct track *tracks, int index,
                        const struct components *components)
{
    const struct track *track = &tracks[index];
    struct candidate best = {NO_COMPONENT, MERGED_SHARE * box_area(track->box)};
    for (int c = 0; c < components->count; c++) {
        const float overlap = box_overlap(track->box, components->items[c].box);
        if (pairing->claims[c] > 0 && overlap > best.fit) {
            best = (struct candidate){c, overlap};
        }
    }
    if (best.component == NO_COMPONENT) {
        return;
    }
    if (track->mover && track->seen - track->born >= LEAST_MERGING_AGE &&
        !are_same_object(track, &tracks[pairing->owners[best.component]])) {
        pairing->chosen[index] = best.component;
        pairing->claims[best.component]++;
    } else {
        pairing->swallowed[index] = true;
    }
}

// An object breaks up where it matches the background.
static void gather_fragments(struct pairing *pairing, const struct track *track, int index,
                             const struct track_frame *frame)
{
    const struct components *components = frame->components;
    const struct box expected = box_grown(track->box, FRAGMENT_REACH);
    const struct component_shape *main_piece = &components->items[pairing->chosen[index]];
    struct box whole = main_piece->box;
    for (int c = 0; c < components->count; c++) {
        const struct component_shape *piece = &components->items[c];
        if (pairing->owners[c] != NO_TRACK ||
            box_overlap(expected, piece->box) <= FRAGMENT_SHARE * box_area(piece->box)) {
            continue;
        }
        const struct box both = box_union(whole, piece->box);
        const bool large = piece->area >= MAX(frame->least_area, LARGE_FRAGMENT * main_piece->area);
        if (!large || (frame->time - track->whole_at <= LONGEST_APART &&
                       box_area(whole) + box_area(piece->box) > FRAGMENT_FILL * box_area(both))) {
            pairing->owners[c] = index;
            if (large) {
                pairing->broken[index] = true;
            }
            whole = both;
        }
    }
}

void pairing_find(struct pairing *pairing, const struct track *tracks, int count,
                  const struct track_frame *frame, float elapsed)
{
    *pairing = (struct pairing){0};
    for (int t = 0; t < count; t++) {
        pairing->chosen[t] = NO_COMPONENT;
    }
    for (int c = 0; c < frame->components->count; c++) {
        pairing->owners[c] = NO_TRACK;
    }
    pair_singly(pairing, tracks, count, frame, elapsed);
    for (int t = 0; t < count; t++) {
        if (pairing->chosen[t] == NO_COMPONENT) {
            pair_merged(pairing, tracks, t, frame->components);
        }
    }
    for (int t = 0; t < count; t++) {
        if (pairing->chosen[t] != NO_COMPONENT && pairing->claims[pairing->chosen[t]] == 1) {
            gather_fragments(pairing, &tracks[t], t, frame);
        }
    }
}
