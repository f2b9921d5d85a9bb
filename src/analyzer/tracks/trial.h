// The evidence that a track is a mover, and not light, leaves, rain or a place that was left.
#pragma once

#include "analyzer/tracks/components.h"
#include "analyzer/tracks/target.h"

// What a trial is told of the frame.
struct trial_frame {
    double time;
    float elapsed;      // seconds since the last frame
    float picture_side; // the longer one, in pixels
    int least_area;     // of a mover
    float clutter;      // the clutter map's doubt of the track
};

struct track_trial {
    bool mover;
    double born;
    int sightings; // it stops growing at 100

    // Running means.
    float contrast;    // how much its outline is that of an object, in grey levels
    float softness;    // the share of its outline that fades into the background
    float old_outline; // the share of its outline's strength that lies in the background
    float sway_share;  // the share of it that may be background, out of place
    float brighter;    // the share of it that is brighter than the background
    float thickness;   // in pixels: its area over the diagonal of its box
    float shade;       // the share of it that is evenly darker, as a shadow is

    float clutter; // the clutter map's doubt of it, where it is now

    int steady_sightings; // in a row, at which it was where its velocity put it
    double unsteady;      // when it last was not
    double settled;       // when it last had been so for a few sightings

    // Since it was first seen, or its trial started again.
    struct box origin;
    struct vector start; // its travel then
    float furthest;      // that it has been from there
    double advanced;     // when it got so far

    bool returning;     // to there
    float extreme;      // its greatest distance on this way out, or its least on this way back
    double turned_back; // when it last began to return
    bool swings;        // it has turned back in this frame, and did so not long before

    struct vector rest; // where it has been since `rested`
    double rested;
    float moving_area;   // its area when it was last on the move
    float ghost_seconds; // for which it has stood like light, or like a place that was left
};

// The weight of the newest of `count` samples, in a running mean that starts as a plain one.
static inline float newest_weight(float gap, float memory, int count)
{
    return MAX(gap / (gap + memory), 1.0F / (float)count);
}

struct track_trial trial_start(struct box box, double time);
// Weighs what a track's components look like. `whole` has their box and area, and the rest of the
// main one.
void trial_weigh(struct track_trial *trial, const struct component_shape *whole,
                 const struct trial_frame *frame);
// Notes whether the track was where it was predicted.
void trial_note_steadiness(struct track_trial *trial, bool steady, double time);
// Notes how far the track has come, and whether it rests.
void trial_note_progress(struct track_trial *trial, const struct target *target, double time);
// Decides whether it is a mover now.
void trial_judge(struct track_trial *trial, const struct target *target,
                 const struct trial_frame *frame);

// Whether it has gone further than any clutter does, in a picture with this longer side.
bool trial_is_beyond_sway(const struct track_trial *trial, float picture_side);
// Whether the background should leave it out: it is a mover, or may soon prove to be.
bool trial_is_held(const struct track_trial *trial, double time);
// Whether the background should take it in at once.
bool trial_is_ghost(const struct track_trial *trial);
