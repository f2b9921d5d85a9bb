#include "analyzer/classifier/steady.h"

#include "analyzer/latch.h"

// Seconds. A zone that is never free of movers must still be judged.
static const double LONGEST_CROSSING = 30;

void steady_lose(struct steady_class *steady)
{
    steady->class = steady->candidate = NO_CLASS;
    steady->at_once = false;
}

// Doubt speaks for the class that the zone has, unless it leans the way that a change is going.
static int class_of(const struct steady_class *steady, const struct verdict *verdict)
{
    if (verdict->certainty == CERTAINTY_DOUBT) {
        return verdict->class == steady->candidate ? steady->candidate : steady->class;
    }
    return verdict->certainty == CERTAINTY_SURE ? verdict->class : NO_CLASS;
}

void steady_feed(struct steady_class *steady, const struct verdict *verdict, bool crossed,
                 double time, double delay)
{
    if (verdict->certainty >= CERTAINTY_DARK && !crossed) {
        steady_lose(steady);
        return;
    }
    const int class = class_of(steady, verdict);
    if (class != steady->candidate) {
        steady->candidate = class;
        steady->since = time;
    }
    steady->crossed = crossed ? time : steady->crossed;
    const bool lasted =
        (!crossed && has_lasted(fmax(steady->since, steady->crossed), time, delay)) ||
        has_lasted(steady->since, time, delay + LONGEST_CROSSING);
    const bool returns = steady->class == NO_CLASS && class == steady->last_known;
    if (verdict->certainty != CERTAINTY_DOUBT && (lasted || returns || steady->at_once)) {
        steady->class = class;
    }
    steady->at_once = false;
    if (steady->class != NO_CLASS) {
        const bool judged = verdict->certainty <= CERTAINTY_DOUBT;
        steady->confidence = judged ? CLAMP(verdict->leads[steady->class], 0, 1) : 0;
        steady->last_known = steady->class;
    }
}
