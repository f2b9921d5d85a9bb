// Decides which of a frame's components each track has become.
#pragma once

#include "analyzer/tracks/track.h"

enum { NO_TRACK = -1 };

struct pairing {
    int chosen[MAX_TRACKS];     // each track's component, or NO_COMPONENT
    bool swallowed[MAX_TRACKS]; // it was only a piece of what another track follows
    bool broken[MAX_TRACKS];    // it has a large fragment
    int owners[MAX_COMPONENTS]; // the track that fits each component best, or NO_TRACK
    int claims[MAX_COMPONENTS]; // how many tracks chose it: 0 if it is a fragment of its owner
};

// The tracks' boxes must be where they are expected, `elapsed` seconds after the last frame.
void pairing_find(struct pairing *pairing, const struct track *tracks, int count,
                  const struct track_frame *frame, float elapsed);
