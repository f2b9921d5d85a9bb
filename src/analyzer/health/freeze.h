// Whether a stream still brings new pictures, or only old ones: repeated, looped or encoded again.
#pragma once

#include "analyzer/health/tuning.h"
#include "model/report.h"
#include "model/scene.h"

enum { FREEZE_BANDS = 12, FREEZE_MEMORY = 512 };

// A zeroed one is ready for use.
struct freeze {
    // A ring of the latest new frames' hashes, per band.
    uint32_t hashes[FREEZE_BANDS][FREEZE_MEMORY];
    unsigned count; // how many new frames there have been
    double renewed; // when the stream last showed that it is live
    // In seconds: the longest pause seen between two new pictures, with a margin.
    double timeout;

    // An encoder that is fed a still picture repeats it exactly, except for a burst of slightly
    // different frames at each key frame.
    struct scene before; // the picture before the current burst
    struct scene alive;  // the picture after the last burst that had fresh sensor noise
    bool in_burst;
    bool whole;               // a frame of this burst was new in nearly every band
    double burst_began, rest; // `rest` is the time from `renewed` to the burst's start
    float noise;              // what a burst usually changes, in grey levels; 0 if unknown
    int stale_bursts;         // consecutive bursts that changed far less than `noise`
};

// Returns STATE_ON once there has been no new picture for too long, and STATE_UNKNOWN before the
// first change.
enum state freeze_feed(struct freeze *freeze, const struct scene *scene, double time);
