// Maintains the reference: learns it, adds appearances to it and saves it. A few times a second it
// compares the current frame with the reference, which is called a look.
#pragma once

#include "analyzer/health/evidence.h"
#include "analyzer/health/learner.h"
#include "store/store.h"

// A reload copies it, so it must hold no pointer into itself.
struct monitor {
    double learn;            // seconds that learning the scene takes
    struct store_file *file; // or NULL
    bool awaits_file; // the file could not be read yet, so nothing is learned that would replace it
    bool unsaved;
    struct reference reference;
    struct view_learner learner;
    struct evidence_memory memory;

    // The latest frame.
    struct scene scene; // stretched, if it is narrow
    bool stretched;
    bool hidden[SCENE_CELLS];
    struct light light;
    bool cut_short;

    // The results. Every number is NAN while there is nothing to compare with.
    struct health_evidence evidence;
    double matched;
    bool outdated; // the picture has changed abruptly since `evidence` was computed

    // The picture at the last look, with its detail averaged since the look before.
    struct appearance seen;
    float detail[SCENE_TILES]; // averaged over the last `frames` frames
    float noise;               // in one frame's detail
    int frames;
    int spare_looks; // how many extra looks abrupt changes may still trigger
    float jump;      // the mean difference from `seen`, in grey levels, that calls for a look
    double looked, saved, landmarks_sought;
    double familiar; // when the picture last did not qualify as a new appearance
    double fitted[REFERENCE_APPEARANCES]; // when each appearance was last the best match
    uint8_t bytes[REFERENCE_MAX_BYTES];
};

// `monitor` must be zeroed, and `store` may be NULL. False if memory is short.
bool monitor_open(struct monitor *monitor, double learn, struct store *store);

// Takes each fresh scene, and measures its light.
void monitor_take(struct monitor *monitor, const struct scene *scene);
// The light as learned, or NULL if there is no reference of the latest frame's shape.
const struct light *monitor_usual_light(const struct monitor *monitor);
// Call it after monitor_take() if there is enough light. `live` is false for a frozen picture, from
// which nothing is learned.
void monitor_watch(struct monitor *monitor, double time, bool live);
// Call it for every frame, since keypoints and scenes may be computed on different frames.
void monitor_seek_landmarks(struct monitor *monitor, const struct report *report);
// Forgets the results, for when there is no usable picture.
void monitor_pause(struct monitor *monitor);
void monitor_relearn(struct monitor *monitor);
void monitor_inherit(struct monitor *monitor, const struct monitor *previous);
