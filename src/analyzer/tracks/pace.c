#include "analyzer/tracks/pace.h"

// The rate is judged over a span of at least this many seconds and frames, so that a single gap
// does not decide it.
static const double SPAN_SECONDS = 10;
static const int SPAN_FRAMES = 8;
// A camera that is set to the least rate may fall short of it by this share.
static const double RATE_TOLERANCE = 0.2;

double motion_pace_count(struct motion_pace *pace, double time)
{
    if (pace->frames++ == 0) {
        pace->since = time;
    }
    const double seconds = time - pace->since;
    if (pace->frames < SPAN_FRAMES || seconds < SPAN_SECONDS) {
        return 0;
    }
    const double fps = (pace->frames - 1) / seconds;
    pace->frames = 0;
    if (fps >= LEAST_MOTION_FPS) {
        pace->slow = false;
    } else if (!pace->slow && fps < (1 - RATE_TOLERANCE) * LEAST_MOTION_FPS) {
        pace->slow = true;
        return fps;
    }
    return 0;
}
