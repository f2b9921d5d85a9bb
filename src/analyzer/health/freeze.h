// Whether a stream still brings new pictures, or only old ones: repeated, looped or encoded again.
#pragma once

#include "analyzer/health/tuning.h"
#include "model/report.h"
#include "model/scene.h"

enum { FREEZE_BANDS = 12, FREEZE_MEMORY = 512 };

// A zeroed one is ready for use.
struct freeze {
    uint32_t hashes[FREEZE_BANDS][FREEZE_MEMORY]; // of the latest new frames, band by band
    unsigned count;                               // of new frames
    double renewed;                               // when the stream last showed that it is live
    double timeout; // how long it has been seen to rest between two new pictures, and some more

    // An encoder repeats a still picture exactly, but for a burst of new frames at each key frame.
    struct scene before; // the burst
    struct scene alive;  // after the last burst that had fresh noise
    bool in_burst;
    bool whole;               // one of its frames was new all over
    double burst_began, rest; // and how long the stream had not been renewed by then
    float noise;              // what a burst usually changes, in grey levels; 0 if unknown
    int stale_bursts;         // in a row, that changed far less
};

// On once there has been nothing new for too long, and unknown before the first change.
enum state freeze_feed(struct freeze *freeze, const struct scene *scene, double time);
