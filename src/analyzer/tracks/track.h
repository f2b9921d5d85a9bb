// One thing that is followed from frame to frame, and the evidence that it is a mover.
#pragma once

#include "analyzer/tracks/components.h"
#include "analyzer/tracks/lines.h"

// What the tracks are shown.
struct track_frame {
    const struct components *components;
    double time;
    int width, height;
    int least_area; // of a mover
};

// What a track remembers of one line. crossing.c keeps it.
struct line_memory {
    int8_t side;    // where it started or was last counted: -1, 1, or 0 if not yet known
    bool through;   // whether it last passed between the line's ends
    bool lingering; // it has stayed near since it was counted
};

struct track {
    struct box box;
    struct vector velocity; // pixels a second
    int area;
    struct box origin; // where it was first seen
    double born, seen;
    int sightings; // it stops growing at MANY_SIGHTINGS

    int steadiness;       // sightings where it was expected, less the others
    struct vector travel; // of late, in those sightings
    float contrast;       // how much its outline is that of an object, in grey levels
    float sway_share;     // the share of it that may be background, out of place
    float fullest;        // its greatest area of late
    bool came_far;        // further than a branch sways
    bool mover;
    bool part; // of a much larger mover

    double whole_at; // when it was last seen in one piece, small fragments aside

    struct vector rest; // where it has been since `rested`
    double rested;
    float ghost_seconds; // for which it has stood with the outline of something that has left

    struct vector last_centre;
    struct line_memory lines[MAX_LINES];
};

struct track track_start(const struct component_shape *shape, const struct track_frame *frame);
// These two move a track from where it was expected to where it is: seen alone, or placed in a
// component that it shares.
void track_see(struct track *track, const struct component_shape *shape,
               const struct track_frame *frame);
void track_place(struct track *track, struct box box, double time);

// Whether the background should leave it out: it is a mover, or may soon prove to be.
bool track_is_held(const struct track *track);
// Whether the background should take it in at once.
bool track_is_absorbed(const struct track *track, double absorb);
