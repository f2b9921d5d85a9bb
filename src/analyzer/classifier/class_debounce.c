#include "analyzer/classifier/class_debounce.h"

#include "analyzer/latch.h"

// Seconds. A zone that is never free of movers must still be judged.
static const double LONGEST_OCCLUSION = 30;
// Delays. A class is given up after so long with verdicts only against it, even if no other class
// has lasted long enough to take its place.
static const double LONGEST_DISPUTE = 2;

void class_debounce_lose(struct class_debounce *debounce)
{
    debounce->class = debounce->candidate = NO_CLASS;
    debounce->at_once = false;
}

// An uncertain verdict counts for the class that the zone has, unless it agrees with a change that
// is already under way.
static int class_of(const struct class_debounce *debounce, const struct verdict *verdict)
{
    if (verdict->certainty == CERTAINTY_DOUBT) {
        return verdict->class == debounce->candidate ? debounce->candidate : debounce->class;
    }
    return verdict->certainty == CERTAINTY_SURE ? verdict->class : NO_CLASS;
}

// Returns whether the class has been disputed for too long.
static bool follow_dispute(struct class_debounce *debounce, const struct verdict *verdict,
                           bool occluded, double time, double delay)
{
    const bool borne_out =
        verdict->certainty == CERTAINTY_SURE && verdict->class == debounce->class;
    if (borne_out || occluded || debounce->class == NO_CLASS) {
        debounce->disputed_at = NAN;
        return false;
    }
    if (verdict->certainty == CERTAINTY_DOUBT) {
        return false;
    }
    if (isnan(debounce->disputed_at)) {
        debounce->disputed_at = time;
    }
    return has_lasted(debounce->disputed_at, time, LONGEST_DISPUTE * delay);
}

void class_debounce_feed(struct class_debounce *debounce, const struct verdict *verdict,
                         bool occluded, double time, double delay)
{
    if (verdict->certainty >= CERTAINTY_DARK && !occluded) {
        class_debounce_lose(debounce);
        return;
    }
    const int class = class_of(debounce, verdict);
    if (class != debounce->candidate) {
        debounce->candidate = class;
        debounce->since = time;
    }
    if (occluded) {
        debounce->occluded_at = time;
    }
    const bool lasted =
        (!occluded && has_lasted(fmax(debounce->since, debounce->occluded_at), time, delay)) ||
        has_lasted(debounce->since, time, delay + LONGEST_OCCLUSION);
    const bool returns = debounce->class == NO_CLASS && class == debounce->last_known;
    if (verdict->certainty != CERTAINTY_DOUBT && (lasted || returns || debounce->at_once)) {
        debounce->class = class;
    }
    if (follow_dispute(debounce, verdict, occluded, time, delay)) {
        debounce->class = NO_CLASS;
    }
    debounce->at_once = false;
    if (debounce->class != NO_CLASS) {
        debounce->confidence = 0;
        if (verdict->certainty <= CERTAINTY_DOUBT) {
            debounce->confidence = CLAMP(verdict->leads[debounce->class], 0, 1);
        }
        debounce->last_known = debounce->class;
    }
}
