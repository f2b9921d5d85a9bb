// Looks after the reference: learns it, keeps it, follows daylight, and compares frames with it a
// few times a second.
#pragma once

#include "analyzer/health/compare.h"
#include "analyzer/health/learner.h"
#include "store/store.h"

struct monitor {
    double learn;            // seconds
    struct store_file *file; // or NULL
    bool awaits_file;        // it could not be read yet, so nothing is learned in its place
    struct reference reference;
    bool has_reference;
    struct compare_state compare_state;
    struct learner learner;

    // The results. Every number is NAN while there is nothing to compare with.
    struct comparison comparison; // its focus is smoothed over a second or so
    double matched;
    bool outdated; // the picture has jumped, and the comparison is of what came before

    struct scene seen;         // at the last look, with the mean detail since the one before
    float detail[SCENE_TILES]; // the mean of `frames`
    int frames;
    int spare_looks; // for jumps between the regular ones
    double looked, followed, saved, landmarks_sought;
    float jump; // the mean difference from `seen`, in grey levels, that calls for a look
};

// `monitor` must be zeroed, and `store` may be NULL. False if memory is short.
bool monitor_open(struct monitor *monitor, double learn, struct store *store);

// Takes a lit frame with a fresh scene.
void monitor_feed(struct monitor *monitor, const struct report *report);
// Takes any lit frame, since keypoints may be found on other frames than scenes.
void monitor_seek_landmarks(struct monitor *monitor, const struct report *report);
// There is nothing to see for now: forgets all but the reference.
void monitor_pause(struct monitor *monitor);
void monitor_relearn(struct monitor *monitor);
void monitor_inherit(struct monitor *monitor, const struct monitor *previous);
// The reference as learned, if it is for a picture of this shape, or NULL.
const struct scene *monitor_anchor(const struct monitor *monitor, const struct scene *scene);
