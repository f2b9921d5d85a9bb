// Follows a detector's boxes from answer to answer. Weak boxes only continue tracks, which is the
// idea of ByteTrack: Y. Zhang and others, "ByteTrack: multi-object tracking by associating every
// detection box", ECCV 2022. No code of theirs is used.
#pragma once

#include "analyzer/detector/answer.h"
#include "analyzer/tracks/target.h"

enum { MAX_DETECTED = 96 };

struct detected_track {
    struct target target;
    double seen;
    int hits;
    int family;              // what it may be taken for; see detected.c
    float votes[MAX_LABELS]; // the sum of its boxes' scores, for each label
};

struct detected_tracks {
    struct detected_track items[MAX_DETECTED];
    int count;
};

// People and vehicles, and then the other kinds that are to be counted apart.
void detected_list_labels(struct label_list *labels, const struct kind_list *kinds);
// The first of those labels, which are the kinds to count apart if none are given.
void detected_default_kinds(struct kind_list *kinds);

// The boxes must be in pixels of the reduced picture, which has this size. They are merged in
// place. New tracks take the ids after `last_id`.
void detected_update(struct detected_tracks *tracks, struct detections *detections,
                     struct vector picture, uint32_t *last_id);
// The label that most of its boxes have had.
int detected_label(const struct detected_track *track);
// Where it should be at some time. It has no area if the track has ended by then.
struct box detected_box_at(const struct detected_track *track, double time);
// The track that is most plainly the same thing as a mover, or NULL.
const struct detected_track *detected_covering(const struct detected_tracks *tracks,
                                               struct box mover, double time);
