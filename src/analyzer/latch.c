#include "analyzer/latch.h"

static double delay_for(const struct latch *latch, const struct latch_delays *delays)
{
    if (latch->reading == STATE_ON) {
        return delays->on;
    }
    if (latch->reading == STATE_UNKNOWN) {
        return delays->unknown;
    }
    return latch->state == STATE_ON ? delays->off : 0;
}

void latch_feed(struct latch *latch, enum state reading, double time,
                const struct latch_delays *delays)
{
    if (reading != latch->reading) {
        latch->reading = reading;
        latch->since = time;
    }
    if (has_lasted(latch->since, time, delay_for(latch, delays))) {
        latch->state = reading;
    }
}
