// One thing that is followed from frame to frame.
#pragma once

#include "analyzer/tracks/appearance.h"
#include "analyzer/tracks/clutter.h"
#include "analyzer/tracks/crossing.h"
#include "analyzer/tracks/trial.h"

// What the tracks are shown.
struct track_frame {
    const struct motion *motion;
    const struct components *components;
    const struct line_map *lines;
    const struct clutter_map *clutter;
    double time;
    float elapsed;  // seconds since the last frame
    int least_area; // of a mover
};

// The components that a track has to itself in one frame.
struct track_sighting {
    int main_component;
    struct box box;
    int area;
    bool parted; // something else has come out of the track's box
};

struct track {
    struct target target;
    struct track_trial trial;
    double seen;

    struct track_appearance appearance;
    struct vector shift;  // how far it has gone since that was taken
    float difference;     // of the appearance, in this frame
    struct box before;    // its box in the last frame
    struct box predicted; // for this frame, by its velocity alone

    // A movement of under a pixel may be noise, so movements are added up until they make a move.
    int moves;
    double moved;           // the time of the last
    struct vector moved_to; // its travel then

    // If it had become background: its box then, and what its travel would have been.
    struct box vacated;
    struct vector vacated_at;

    bool parted;        // it came out of a mover's box
    float independence; // seconds; see tracker.c
    bool swallowed;     // it was only a piece of what another track follows
};

struct track track_start(const struct track_sighting *sighting, const struct track_frame *frame);
// Moves the box to where the track's appearance has gone or, if that is hidden, should have.
void track_follow(struct track *track, const struct track_frame *frame);
// After that, one of these if it is in some component: by itself, or with other tracks.
void track_see(struct track *track, const struct track_sighting *sighting,
               const struct track_frame *frame);
void track_share(struct track *track, const struct track_frame *frame);
// For a track that turns out to be an earlier mover: it takes that one's id and sides of the lines.
void track_succeed(struct track *track, const struct target *earlier, const struct line_map *lines);
