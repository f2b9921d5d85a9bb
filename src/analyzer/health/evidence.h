// Weighs a picture against the reference, and against the healthy picture of a moment ago.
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
    struct pose pose; // from the scene as learned
    float focus;      // likewise, or NAN
    float similarity; // to the appearance that fits best, or NAN without a reference
    int appearance;   // which that is
    bool steady;      // it is much like the picture of a moment ago
    bool moved, blurred;
};

// Where a search found a picture. It is tried again before any new search.
struct lead {
    bool known;
    int appearance;
    struct pose pose;
    unsigned searches;     // each is for the next appearance
    double searched, wait; // which grows while searches find nothing new
};

// What one weighing leaves for the next.
struct evidence_memory {
    struct appearance recent; // follows any light, and is held while a fault lasts
    bool has_recent;
    bool recent_placed; // its pose against the reference is known
    double followed;    // when it was taken, or last held
    struct lead lead;
};

void evidence_forget(struct evidence_memory *memory);
// Sets the pose and the focus of `current`. `last` makes a fault hold on.
struct health_evidence evidence_weigh(struct evidence_memory *memory,
                                      const struct reference *reference, struct appearance *current,
                                      const struct health_evidence *last, double time);

static inline bool evidence_is_healthy(const struct health_evidence *evidence)
{
    return evidence->obstruction == OBSTRUCTION_NONE && !evidence->moved && !evidence->blurred;
}
