// From a frame's mask to its movers, and back to what the background may learn.
#pragma once

#include "analyzer/tracks/fit.h"
#include "analyzer/tracks/repeats.h"
#include "analyzer/tracks/shade.h"
#include "analyzer/tracks/tracker.h"

struct movers {
    struct components components;
    struct tracker tracker;
    struct repeats repeats;
    struct shade shade;
    double time;       // of the last frame
    double spare_time; // less than a tick, carried over to the next frame
    enum background_fit fit;
    double fit_since;
};

// Follows the tracks, empties the mask, and guides the background's next frame. Returns false, with
// no tracks, while the background is being learned or does not fit the picture, or the camera
// cannot see. In the last case the background goes on learning, so as to be ready.
bool movers_find(struct movers *movers, struct motion *motion,
                 const struct tracking_settings *settings, double time, bool sees);
// Ends every track.
void movers_clear(struct movers *movers);
// Puts the movers that were found into the mask and the list.
void movers_show(const struct movers *movers, struct motion *motion);
