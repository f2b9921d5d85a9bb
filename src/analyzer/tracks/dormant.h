// Movers that have stood for so long that they are background. Each keeps its id and its sides of
// the lines for as long as it can be seen there, and hands them to the mover that it becomes.
#pragma once

#include "analyzer/tracks/tracker.h"

enum { MAX_DORMANT = 64 };

struct dormant_mover {
    struct target target;
    struct track_appearance appearance; // in its place, as the background last showed it
    struct track_appearance ground;     // the same pixels before it came
    double seen;                        // in the picture, where others may pass before it
    double confirmed;                   // in the background
};

struct dormant_movers {
    struct dormant_mover items[MAX_DORMANT]; // the oldest first
    int count;
};

// For a mover that the background is about to take in. In a full table, the oldest makes room.
void dormant_add(struct dormant_movers *dormant, const struct track *track,
                 const struct track_frame *frame);
// Looks for each of them, wakes those that have become one of the tracks, and ends those that have
// gone.
void dormant_update(struct dormant_movers *dormant, struct tracker *tracker,
                    const struct track_frame *frame);
