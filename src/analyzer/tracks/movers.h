// From a frame's mask to its movers, and back to what the background may learn.
#pragma once

#include "analyzer/tracks/dormant.h"
#include "analyzer/tracks/fit.h"
#include "analyzer/tracks/tracker.h"

struct movers {
    struct components components;
    struct tracker tracker;
    struct dormant_movers dormant;
    double time;       // of the last frame
    double spare_time; // less than a tick, carried over to the next frame
    enum background_fit fit;
    double fit_since;
};

struct movers_request {
    const struct tracking_settings *settings;
    const struct line_map *lines;
    double time;
    bool sees; // the camera is not dark, covered or turned
};

// Follows the tracks, empties the mask, and guides the background's next frame. Returns false, with
// no tracks, while the background is being learned or does not fit the picture, or the camera
// cannot see. In the last case the background goes on learning, so as to be ready.
bool movers_find(struct movers *movers, struct motion *motion,
                 const struct movers_request *request);
// Ends every track, and forgets the clutter.
void movers_clear(struct movers *movers);
// Puts the movers that were found into the mask and the list.
void movers_show(const struct movers *movers, struct motion *motion);
// Whether something that is or may be a mover has moved of late.
bool movers_are_stirring(const struct movers *movers);
// For a reload.
void movers_change_lines(struct movers *movers, const struct line_list *before,
                         const struct line_list *after);
