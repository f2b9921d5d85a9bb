// What counting needs to know of something that is followed, whether it was found as a mover or by
// a detector. Places are in pixels of the reduced picture.
#pragma once

#include "analyzer/tracks/box.h"
#include "analyzer/tracks/lines.h"

// What a target remembers of one line. crossing.c keeps it.
struct line_memory {
    int8_t side;    // where it started or was last counted: -1, 1, or 0 if not yet known
    bool through;   // whether it last passed between the line's ends
    bool lingering; // it has stayed near since it was counted
    bool emerged;   // its last crossing was not seen, but it came out just beyond the line
    float deepest;  // the furthest that its travel has taken it towards that side
    float appeared; // how far from the line it was first seen; 0 once that has been judged
};

enum target_standing {
    TARGET_ON_TRIAL, // a crossing counts once it has proved itself
    TARGET_COUNTED,
    TARGET_PART, // it crosses with something else, which is counted
};

struct target {
    uint32_t id;
    enum target_standing standing;
    struct box box;
    float area;
    struct vector velocity; // pixels a second
    // The sum of its own movements. Unlike the box, it does not jump when a group forms or parts.
    struct vector travel;
    bool was_background; // it seems to have stood there unnoticed, before it was first seen

    struct vector last_centre;
    struct line_memory lines[MAX_LINES];
};
