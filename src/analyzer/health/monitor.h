// Looks after the reference: learns it, keeps it, follows daylight, and compares frames with it a
// few times a second.
#pragma once

#include "analyzer/health/compare.h"
#include "analyzer/health/learner.h"

struct lookout {
    double learn; // seconds
    struct reference_file file;
    struct reference reference;
    bool has_reference;
    struct comparer comparer;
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

// `lookout` must be zeroed. Loads the reference from `folder`, which may be NULL.
void lookout_open(struct lookout *lookout, double learn, const char *folder);
// Takes a lit frame with a fresh scene.
void lookout_feed(struct lookout *lookout, const struct report *report);
// Takes any lit frame, since keypoints may be found on other frames than scenes.
void lookout_seek_landmarks(struct lookout *lookout, const struct report *report);
// There is nothing to see for now: forgets all but the reference.
void lookout_pause(struct lookout *lookout);
void lookout_relearn(struct lookout *lookout);
void lookout_inherit(struct lookout *lookout, const struct lookout *previous);
// The reference as learned, if it is for a picture of this shape, or NULL.
const struct scene *lookout_anchor(const struct lookout *lookout, const struct scene *scene);
