// Compares scenes with the reference: quickly while they match, and at length when they do not.
#pragma once

#include "analyzer/health/gradients.h"
#include "analyzer/health/reference.h"

struct comparison {
    float similarity; // the share of the reference's detail that is still there
    float shift;      // in cell heights; NAN if the reference was not found
    float focus;      // the share of the fine detail that is left; NAN if it cannot be told
    bool elsewhere;   // not the reference, but as much a scene as that was
    bool anchored;    // close enough to the scene first learned that it may be followed
};

// Where the reference lies in the picture, and how both are best looked at.
struct match {
    struct pose pose;
    float similarity;
    int rung; // on the ladder of blurs, from 1; 0 for the views as they are
};

struct compare_state {
    const struct reference *reference;
    double sharpness; // the anchor's
    struct gradients anchor, recent, current;
    struct gradients soft_reference, soft_current;
    struct match lead; // what the last search found; tried again before any new search
    double searched;   // when that was
    bool stale;        // the picture has jumped since
    bool elsewhere;    // the last answer
};

// Also after any change to the reference, which must outlive the state.
void compare_start(struct compare_state *compare_state, const struct reference *reference);
// `jumped` says that the picture has changed much since the last call.
struct comparison compare_scene(struct compare_state *compare_state, const struct scene *scene,
                                double time, bool jumped);
