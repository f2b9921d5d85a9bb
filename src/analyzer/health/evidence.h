// Compares a picture with the reference and with the most recent healthy picture, to find out
// whether the camera is obstructed, blurred or moved.
#pragma once

#include "analyzer/health/reference.h"

// What has taken the place of most of the scene.
enum obstruction {
    OBSTRUCTION_NONE,
    OBSTRUCTION_COVER,
    OBSTRUCTION_DARKNESS,
    OBSTRUCTION_GLARE,
    OBSTRUCTION_OTHER_VIEW,
};

struct health_evidence {
    enum obstruction obstruction;
    bool placed;      // the pose is known
    struct pose pose; // relative to the scene as first learned
    float focus;      // relative to the scene as first learned, or NAN
    float similarity; // to the appearance that fits best, or NAN without a reference
    int appearance;   // the index of that appearance
    bool steady;      // the picture closely matches the recent one
    bool moved, blurred;
};

// Where the last search found the reference in the picture. This pose is tried before a new search
// is made.
struct last_search {
    bool known;
    int appearance;
    struct pose pose;
    unsigned searches; // how many were made; the appearances are searched for in turn
    // `searched` is the time of the last search, and `wait` the seconds until the next. The wait
    // grows while searches find nothing new.
    double searched, wait;
};

// The state that evidence_weigh() keeps between calls.
struct evidence_memory {
    // The latest healthy picture. It follows changes of light, and is not updated during a fault.
    struct appearance recent;
    bool has_recent;
    bool recent_placed; // its pose against the reference is known
    double followed;    // when `recent` was last updated, or a fault last prevented that
    struct last_search last_search;
};

void evidence_forget(struct evidence_memory *memory);
// Also sets the pose and the focus of `current`. `last` is the previous result, for hysteresis.
struct health_evidence evidence_weigh(struct evidence_memory *memory,
                                      const struct reference *reference, struct appearance *current,
                                      const struct health_evidence *last, double time);

static inline bool evidence_is_healthy(const struct health_evidence *evidence)
{
    return evidence->obstruction == OBSTRUCTION_NONE && !evidence->moved && !evidence->blurred;
}
