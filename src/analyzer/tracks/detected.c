#include "analyzer/tracks/detected.h"

#include "analyzer/tracks/tuning.h"

#include <stdio.h>
#include <string.h>

enum { NO_DETECTION = -1 };

// Seconds. It keeps a velocity finite if two pictures have the same time.
static const double SHORTEST_GAP = 1e-3;

enum { PERSON, BICYCLE, MOTORCYCLE, CAR, BUS, TRUCK, BOAT, USUAL_LABEL_COUNT };
// Few cameras see boats, so those are not counted apart unless they are asked for.
enum { DEFAULT_KIND_COUNT = BOAT };

static const char *const usual_labels[USUAL_LABEL_COUNT] = {
    [PERSON] = "person", [BICYCLE] = "bicycle", [MOTORCYCLE] = "motorcycle",
    [CAR] = "car",       [BUS] = "bus",         [TRUCK] = "truck",
    [BOAT] = "boat",
};

_Static_assert(USUAL_LABEL_COUNT + MAX_KINDS <= MAX_LABELS, "every kind has room for its label");

void detected_default_kinds(struct kind_list *kinds)
{
    kinds->count = DEFAULT_KIND_COUNT;
    for (int i = 0; i < DEFAULT_KIND_COUNT; i++) {
        snprintf(kinds->items[i], KIND_NAME_SIZE, "%s", usual_labels[i]);
    }
}

void detected_list_labels(struct label_list *labels, const struct kind_list *kinds)
{
    labels->count = USUAL_LABEL_COUNT;
    for (int i = 0; i < USUAL_LABEL_COUNT; i++) {
        snprintf(labels->items[i], KIND_NAME_SIZE, "%s", usual_labels[i]);
    }
    for (int i = 0; i < kinds->count; i++) {
        if (label_list_find(labels, kinds->items[i]) < 0) {
            memcpy(labels->items[labels->count++], kinds->items[i], KIND_NAME_SIZE);
        }
    }
}

static bool is_ridden(int label)
{
    return label == BICYCLE || label == MOTORCYCLE || label == BOAT;
}

// One thing may get any label of a family, from one picture to the next. A cyclist is often seen
// as only a person.
static int family_of(int label)
{
    if (is_ridden(label)) {
        return PERSON;
    }
    if (label == BUS || label == TRUCK) {
        return CAR;
    }
    return label;
}

// --- One box for each thing

// Returns whether the weaker box is of the same thing. If so, the stronger now stands for both.
static bool merge(struct found_box *stronger, const struct found_box *weaker)
{
    if (family_of(stronger->label) != family_of(weaker->label)) {
        return box_fit(stronger->box, weaker->box) >= DUPLICATE_FIT;
    }
    if (is_ridden(stronger->label) != is_ridden(weaker->label)) {
        if (box_shared(stronger->box, weaker->box) < RIDER_SHARE) {
            return false;
        }
        stronger->box = box_union(stronger->box, weaker->box);
        if (is_ridden(weaker->label)) {
            stronger->label = weaker->label;
        }
        return true;
    }
    return box_fit(stronger->box, weaker->box) >= DUPLICATE_FIT ||
           box_shared(stronger->box, weaker->box) >= DUPLICATE_SHARE;
}

static void merge_boxes(struct detections *detections)
{
    int kept = 0;
    for (int i = 0; i < detections->count && detections->items[i].score >= LEAST_SCORE; i++) {
        bool merged = false;
        for (int earlier = 0; earlier < kept && !merged; earlier++) {
            merged = merge(&detections->items[earlier], &detections->items[i]);
        }
        if (!merged) {
            detections->items[kept++] = detections->items[i];
        }
    }
    detections->count = kept;
}

// --- Following them

struct box detected_box_at(const struct detected_track *track, double time)
{
    const float unseen = (float)(time - track->seen);
    if (unseen > DETECTION_COAST_SECONDS) {
        return (struct box){0};
    }
    return box_moved(track->target.box, vector_scaled(track->target.velocity, unseen));
}

static void see(struct detected_track *track, const struct found_box *detection, double time,
                struct vector picture)
{
    struct target *target = &track->target;
    if (track->hits > 0) {
        const struct vector step =
            vector_difference(box_centre(detection->box), box_centre(target->box));
        const float gap = (float)MAX(time - track->seen, SHORTEST_GAP);
        const float weight = MAX(DETECTION_GAIN, 1.0F / (float)track->hits);
        target->velocity = vector_between(target->velocity, vector_scaled(step, 1 / gap), weight);
        target->travel =
            vector_sum(target->travel, box_rigid_shift(target->box, detection->box, picture));
    }
    target->box = detection->box;
    target->area = box_area(detection->box);
    track->seen = time;
    track->votes[detection->label] += detection->score;
    if (track->hits < LEAST_DETECTIONS) {
        track->hits++;
    }
    if (track->hits >= LEAST_DETECTIONS) {
        target->standing = TARGET_COUNTED;
    }
}

// Which tracks and boxes have been paired in one answer.
struct box_pairing {
    struct detected_tracks *tracks;
    const struct detections *detections;
    struct vector picture; // its size
    bool track_taken[MAX_DETECTED];
    bool box_taken[MAX_DETECTIONS];
};

struct box_choice {
    int index; // or NO_DETECTION
    float fit;
};

static struct box grown_by_share(struct box box, float share)
{
    return box_grown(box, share * box_side(box));
}

static struct box_choice best_free_box(const struct box_pairing *pairing, int track_index,
                                       float least_score, float growth)
{
    const struct detections *detections = pairing->detections;
    const struct detected_track *track = &pairing->tracks->items[track_index];
    const struct box expected = grown_by_share(detected_box_at(track, detections->time), growth);
    struct box_choice best = {NO_DETECTION, DETECTION_FIT};
    for (int i = 0; i < detections->count && detections->items[i].score >= least_score; i++) {
        const struct found_box *detection = &detections->items[i];
        if (!pairing->box_taken[i] && family_of(detection->label) == track->family) {
            const float fit = box_fit(expected, grown_by_share(detection->box, growth));
            if (fit > best.fit) {
                best = (struct box_choice){i, fit};
            }
        }
    }
    return best;
}

// One to one, the best pairs first.
static void pair_boxes(struct box_pairing *pairing, float least_score, float growth)
{
    struct box_choice choices[MAX_DETECTED];
    const int count = pairing->tracks->count;
    for (int t = 0; t < count; t++) {
        choices[t] = (struct box_choice){.index = NO_DETECTION};
        if (!pairing->track_taken[t]) {
            choices[t] = best_free_box(pairing, t, least_score, growth);
        }
    }
    for (;;) {
        int best = -1;
        for (int t = 0; t < count; t++) {
            const bool open = !pairing->track_taken[t] && choices[t].index != NO_DETECTION;
            if (open && (best < 0 || choices[t].fit > choices[best].fit)) {
                best = t;
            }
        }
        if (best < 0) {
            return;
        }
        const int index = choices[best].index;
        if (pairing->box_taken[index]) {
            choices[best] = best_free_box(pairing, best, least_score, growth);
            continue;
        }
        pairing->track_taken[best] = true;
        pairing->box_taken[index] = true;
        see(&pairing->tracks->items[best], &pairing->detections->items[index],
            pairing->detections->time, pairing->picture);
    }
}

static void end_tracks(struct detected_tracks *tracks, double time)
{
    int kept = 0;
    for (int t = 0; t < tracks->count; t++) {
        if (box_area(detected_box_at(&tracks->items[t], time)) > 0) {
            tracks->items[kept++] = tracks->items[t];
        }
    }
    tracks->count = kept;
}

void detected_update(struct detected_tracks *tracks, struct detections *detections,
                     struct vector picture, uint32_t *last_id)
{
    merge_boxes(detections);
    end_tracks(tracks, detections->time);
    struct box_pairing pairing = {.tracks = tracks, .detections = detections, .picture = picture};
    pair_boxes(&pairing, STARTING_SCORE, 0);
    pair_boxes(&pairing, LEAST_SCORE, 0);
    pair_boxes(&pairing, LEAST_SCORE, SECOND_TRY_GROWTH);
    for (int i = 0; i < detections->count && tracks->count < MAX_DETECTED; i++) {
        const struct found_box *detection = &detections->items[i];
        if (!pairing.box_taken[i] && detection->score >= STARTING_SCORE) {
            struct detected_track *track = &tracks->items[tracks->count++];
            *track = (struct detected_track){.target.id = ++*last_id,
                                             .family = family_of(detection->label)};
            see(track, detection, detections->time, picture);
        }
    }
}

int detected_label(const struct detected_track *track)
{
    int best = 0;
    float most = 0;
    for (int label = 0; label < MAX_LABELS; label++) {
        // A rider is seen more often than what they ride.
        const float votes = track->votes[label] * (is_ridden(label) ? RIDDEN_WEIGHT : 1);
        if (votes > most) {
            best = label;
            most = votes;
        }
    }
    return best;
}

const struct detected_track *detected_covering(const struct detected_tracks *tracks,
                                               struct box mover, double time)
{
    const struct detected_track *best = NULL;
    float best_fit = 0;
    for (int t = 0; t < tracks->count; t++) {
        const struct box box = detected_box_at(&tracks->items[t], time);
        if (box_shared(box, mover) >= COVERED_SHARE && box_fit(box, mover) > best_fit) {
            best = &tracks->items[t];
            best_fit = box_fit(box, mover);
        }
    }
    return best;
}
