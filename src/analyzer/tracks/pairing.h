// Decides which of a frame's components each track has become.
#pragma once

#include "analyzer/tracks/track.h"

enum { NO_TRACK = -1 };

struct pairing {
    int chosen[MAX_TRACKS];     // each track's main component, or NO_COMPONENT
    int owners[MAX_COMPONENTS]; // the track that each component belongs to most, or NO_TRACK
    int claims[MAX_COMPONENTS]; // how many tracks chose it: 0 if it is only a piece of its owner
};

// The tracks must have been followed into this frame.
void pairing_find(struct pairing *pairing, const struct track *tracks, int count,
                  const struct track_frame *frame);
// Gives a component that has no owner to a new track, with those that are parts of the same thing.
void pairing_add(struct pairing *pairing, int track, int component,
                 const struct components *components);
// Whether two components are shaped and placed like parts of one thing.
bool pairing_are_parts(const struct components *components, int first, int second);
