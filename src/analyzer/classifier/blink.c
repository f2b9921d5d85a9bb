#include "analyzer/classifier/blink.h"

#include <math.h>

// Seconds. A class that lasts longer is no part of a blink.
static const double LONGEST_PHASE = 2.5;
// Two whole blinks.
enum { LEAST_CHANGES = 4 };

static void note_change(struct blink *blink, int class, double time)
{
    if (class != blink->previous) {
        blink->changes = 0;
    }
    if (blink->class != NO_CLASS) {
        blink->changes = MIN(blink->changes + 1, LEAST_CHANGES);
    }
    blink->previous = blink->class;
    blink->class = class;
    blink->phases[1] = blink->phases[0];
    blink->phases[0] = time - blink->changed_at;
    blink->changed_at = time;
}

struct verdict blink_filter(struct blink *blink, const struct verdict *verdict,
                            const struct classifier_settings *classifier, double time)
{
    if (time - blink->changed_at > LONGEST_PHASE) {
        blink->changes = 0;
    }
    if (verdict->certainty == CERTAINTY_SURE && verdict->class != blink->class) {
        note_change(blink, verdict->class, time);
    }
    if (blink->changes < LEAST_CHANGES || verdict->certainty >= CERTAINTY_DARK) {
        return *verdict;
    }
    const int class = classifier_find_blinking(classifier, blink->class, blink->previous);
    if (class >= 0) {
        struct verdict blinking = {CERTAINTY_SURE, .class = class};
        blinking.leads[class] = 1;
        return blinking;
    }
    if (fmax(blink->phases[0], blink->phases[1]) > classifier->delay) {
        return *verdict;
    }
    return (struct verdict){CERTAINTY_BLINKING, .class = NO_CLASS};
}
