// A state that follows its readings only once they have lasted.
#pragma once

#include "model/report.h"

// Seconds for which a reading must last.
struct latch_delays {
    double on, off, unknown;
};

struct latch {
    enum state state;
    enum state reading; // the latest, and when it began
    double since;
};

#define LATCH_UNKNOWN ((struct latch){.state = STATE_UNKNOWN, .reading = STATE_UNKNOWN})

// From unknown, off needs no delay; on waits out its delay as unknown, and so is never misreported
// as off.
void latch_feed(struct latch *latch, enum state reading, double time,
                const struct latch_delays *delays);

#define TIME_ROUNDING_SECONDS 1e-6

// Whether `delay` seconds lie between two times, allowing for the rounding in a frame's time.
static inline bool has_lasted(double since, double time, double delay)
{
    return time - since >= delay - TIME_ROUNDING_SECONDS;
}
