// The table of tracks: it follows them through a frame, ends the lost ones and starts new ones.
#pragma once

#include "analyzer/tracks/track.h"

struct tracker {
    struct track tracks[MAX_TRACKS];
    int count;
    uint32_t last_id;
    struct clutter_map clutter;

    // Of the last frame.
    double time;
    bool overflow;               // something as large as a mover found no room
    bool moving[MAX_COMPONENTS]; // whether each component is part of a mover
};

void tracker_update(struct tracker *tracker, const struct track_frame *frame);
// A newer mover that began beside an earlier one and is moving away from it, or NULL.
struct track *tracker_find_heir(struct tracker *tracker, const struct target *earlier);
// Ends a track. The others keep their order.
void tracker_remove(struct tracker *tracker, int index);
