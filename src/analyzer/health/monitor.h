// Looks after the reference: learns it, adds to it, keeps it, and has frames weighed against it a
// few times a second.
#pragma once

#include "analyzer/health/evidence.h"
#include "analyzer/health/learner.h"
#include "store/store.h"

// A reload copies it, so it must hold no pointer into itself.
struct monitor {
    double learn;            // seconds
    struct store_file *file; // or NULL
    bool awaits_file;        // it could not be read yet, so nothing is learned in its place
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
    bool outdated; // the picture has jumped, and the evidence is of what came before

    struct appearance seen;    // at the last look, with the mean detail since the one before
    float detail[SCENE_TILES]; // the mean of `frames`
    float noise;               // in one frame's detail
    int frames;
    int spare_looks; // for jumps between the regular ones
    float jump;      // the mean difference from `seen`, in grey levels, that calls for a look
    double looked, saved, landmarks_sought;
    double familiar; // when the picture was last no candidate for the reference
    double fitted[REFERENCE_APPEARANCES]; // when each last fitted best
    uint8_t bytes[REFERENCE_MAX_BYTES];
};

// `monitor` must be zeroed, and `store` may be NULL. False if memory is short.
bool monitor_open(struct monitor *monitor, double learn, struct store *store);

// Takes each fresh scene, and measures its light.
void monitor_take(struct monitor *monitor, const struct scene *scene);
// The light as learned, or NULL if there is no reference of the latest frame's shape.
const struct light *monitor_usual_light(const struct monitor *monitor);
// Follows monitor_take() if there is light. Nothing is learned from a picture that is not `live`.
void monitor_watch(struct monitor *monitor, double time, bool live);
// Takes any frame, since keypoints may be found on other frames than scenes.
void monitor_seek_landmarks(struct monitor *monitor, const struct report *report);
// There is nothing to see for now: forgets the results.
void monitor_pause(struct monitor *monitor);
void monitor_relearn(struct monitor *monitor);
void monitor_inherit(struct monitor *monitor, const struct monitor *previous);
