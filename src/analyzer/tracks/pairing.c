#include "analyzer/tracks/pairing.h"

#include "analyzer/tracks/tuning.h"

// Pixels by which boxes are grown before they are compared, so that thin ones can fit.
static const float FIT_MARGIN = 2;
// Two components face each other if this share of the narrower lies opposite the other.
static const float FACING_SHARE = 0.7F;

// The same box, with x and y exchanged.
static struct box transposed(struct box box)
{
    return (struct box){box.top, box.left, box.bottom, box.right};
}

static bool is_just_above(struct box upper, struct box lower)
{
    const float opposite = MIN(upper.right, lower.right) - MAX(upper.left, lower.left);
    const float narrower = MIN(box_size(upper).x, box_size(lower).x);
    return upper.top < lower.top && upper.bottom < lower.bottom &&
           opposite >= FACING_SHARE * narrower &&
           lower.top - upper.bottom <= WIDEST_GAP * (lower.bottom - upper.top);
}

// Separate things taper towards each other. One that a rail or a post divides has broad ends there.
static bool leads_on_to(const struct components *components, int first, int second)
{
    const struct box a = components->items[first].box;
    const struct box b = components->items[second].box;
    if (is_just_above(a, b)) {
        return components_end_width(components, first, END_BOTTOM) >= BROAD_END &&
               components_end_width(components, second, END_TOP) >= BROAD_END;
    }
    if (is_just_above(transposed(a), transposed(b))) {
        return components_end_width(components, first, END_RIGHT) >= BROAD_END &&
               components_end_width(components, second, END_LEFT) >= BROAD_END;
    }
    return false;
}

bool pairing_are_parts(const struct components *components, int first, int second)
{
    return leads_on_to(components, first, second) || leads_on_to(components, second, first);
}

static void claim(struct pairing *pairing, int track, int component)
{
    pairing->chosen[track] = component;
    if (pairing->claims[component]++ == 0) {
        pairing->owners[component] = track;
    }
}

struct candidate {
    int component; // or NO_COMPONENT
    float fit;
};

static struct candidate best_free_component(const struct track *track,
                                            const struct pairing *pairing,
                                            const struct track_frame *frame)
{
    const struct components *components = frame->components;
    // One that has gone behind something may come out sooner or later than it is due.
    const float unseen = (float)(frame->time - track->seen) - frame->elapsed;
    const float doubt = COASTING_DOUBT * unseen * vector_length(track->target.velocity);
    const struct box expected = box_grown(track->target.box, FIT_MARGIN + doubt);
    struct candidate best = {NO_COMPONENT, LEAST_FIT};
    for (int c = 0; c < components->count; c++) {
        if (pairing->owners[c] == NO_TRACK) {
            const float fit = box_fit(expected, box_grown(components->items[c].box, FIT_MARGIN));
            if (fit > best.fit) {
                best = (struct candidate){c, fit};
            }
        }
    }
    return best;
}

// An object breaks up where it matches the background, or where something stands before it.
static void gather_pieces(struct pairing *pairing, int track, const struct target *target,
                          const struct components *components)
{
    for (int c = 0; c < components->count; c++) {
        if (pairing->owners[c] != NO_TRACK) {
            continue;
        }
        const struct component_shape *piece = &components->items[c];
        const bool scrap =
            piece->area <= SCRAP_AREA * target->area &&
            box_overlap(target->box, piece->box) >= WITHIN_SHARE * box_area(piece->box);
        if (scrap || pairing_are_parts(components, pairing->chosen[track], c)) {
            pairing->owners[c] = track;
        }
    }
}

// Pairs the movers, or else the other tracks, one to one. The best pairs go first.
static void pair_singly(struct pairing *pairing, const struct track *tracks, int count, bool movers,
                        const struct track_frame *frame)
{
    struct candidate candidates[MAX_TRACKS];
    for (int t = 0; t < count; t++) {
        candidates[t] = (struct candidate){.component = NO_COMPONENT};
        if (tracks[t].trial.mover == movers) {
            candidates[t] = best_free_component(&tracks[t], pairing, frame);
        }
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
        if (pairing->owners[candidates[best].component] != NO_TRACK) {
            candidates[best] = best_free_component(&tracks[best], pairing, frame);
            continue;
        }
        claim(pairing, best, candidates[best].component);
        if (!movers) {
            gather_pieces(pairing, best, &tracks[best].target, frame->components);
        }
    }
}

// A mover with no component of its own may have merged with another.
static void pair_merged(struct pairing *pairing, int track, struct box box,
                        const struct components *components)
{
    struct candidate best = {NO_COMPONENT, MERGED_SHARE * box_area(box)};
    for (int c = 0; c < components->count; c++) {
        const float overlap = box_overlap(box, components->items[c].box);
        if (overlap > best.fit) {
            best = (struct candidate){c, overlap};
        }
    }
    if (best.component != NO_COMPONENT) {
        claim(pairing, track, best.component);
    }
}

void pairing_find(struct pairing *pairing, const struct track *tracks, int count,
                  const struct track_frame *frame)
{
    const struct components *components = frame->components;
    for (int t = 0; t < count; t++) {
        pairing->chosen[t] = NO_COMPONENT;
    }
    for (int c = 0; c < components->count; c++) {
        pairing->owners[c] = NO_TRACK;
        pairing->claims[c] = 0;
    }
    pair_singly(pairing, tracks, count, true, frame);
    for (int t = 0; t < count; t++) {
        if (tracks[t].trial.mover && pairing->chosen[t] == NO_COMPONENT) {
            pair_merged(pairing, t, tracks[t].target.box, components);
        }
    }
    for (int t = 0; t < count; t++) {
        if (pairing->chosen[t] != NO_COMPONENT) {
            gather_pieces(pairing, t, &tracks[t].target, components);
        }
    }
    pair_singly(pairing, tracks, count, false, frame);
}

void pairing_add(struct pairing *pairing, int track, int component,
                 const struct components *components)
{
    const struct component_shape *shape = &components->items[component];
    claim(pairing, track, component);
    gather_pieces(pairing, track, &(struct target){.box = shape->box, .area = shape->area},
                  components);
}
