#include "analyzer/readings/counter.h"

#include <math.h>

static const double SECONDS_PER_HOUR = 3600;
// A rise that takes the meter longer than this many seconds at its greatest rate is a leap. After
// a time in which it could not be read, one reading is not enough for a leap.
static const double LEAP_SECONDS = 600;
// If pictures come rarely, this many of the gaps between them count as no such time.
static const double USUAL_GAPS = 3;
// If the meter shows less than the value, by what it can rise in this many seconds, then the value
// waits for it.
static const double WAIT_SECONDS = 10;
// The readings that confirm a value.
static const double CONFIRMATIONS = 3;
// To correct a confirmed value, a rival needs this many times its support, and this many seconds.
static const double RIVAL_MAJORITY = 4;
static const double RIVAL_SECONDS = 600;

struct counter counter_make(struct counter_limits limits)
{
    return (struct counter){limits, .memory = {.value = NAN}, .tried_at = NAN};
}

static double most_rise(const struct counter *counter, double seconds)
{
    return counter->limits.noise + counter->limits.max_rate * fmax(seconds, 0) / SECONDS_PER_HOUR;
}

// The user may have left out the fraction, or rounded it.
static double told_margin(const struct counter *counter)
{
    return counter->memory.just_told ? counter->limits.digit : 0;
}

void counter_expect(const struct counter *counter, double time, double *low, double *high)
{
    const struct counter_memory *memory = &counter->memory;
    const double longest = fmax(LEAP_SECONDS, USUAL_GAPS * (time - counter->tried_at));
    const double rise = most_rise(counter, fmin(time - memory->time, longest));
    const double shown = memory->value - memory->offset;
    *low = shown - counter->limits.noise - told_margin(counter);
    *high = shown + fmin(rise + told_margin(counter), counter->limits.capacity / 2);
}

static enum counter_verdict rise_to(struct counter *counter, double value, double time)
{
    struct counter_memory *memory = &counter->memory;
    const bool was_told = memory->just_told;
    if (value - memory->value > most_rise(counter, LEAP_SECONDS)) {
        memory->before_leap = memory->value;
        memory->support_since_leap = 0;
    }
    if (value > memory->value || was_told) {
        memory->value = value;
    }
    // A meter that has gone past all nines shows 0 again, but the counter goes on.
    if (memory->value - memory->offset >= counter->limits.capacity) {
        memory->offset += counter->limits.capacity;
    }
    memory->time = time;
    memory->just_told = false;
    return was_told ? COUNTER_CORRECTED : COUNTER_AGREES;
}

// A picture that was read by itself is evidence for the value, and against any rival.
static enum counter_verdict confirm(struct counter *counter, double value, double time)
{
    const enum counter_verdict verdict = rise_to(counter, value, time);
    counter->memory.support++;
    counter->memory.support_since_leap++;
    counter->rival.support = 0;
    return verdict;
}

// The rival was right.
static enum counter_verdict correct(struct counter *counter)
{
    struct counter_memory *memory = &counter->memory;
    memory->value = counter->rival.shown + memory->offset;
    memory->time = counter->rival.time;
    memory->support_since_leap = counter->rival.support;
    if (!(memory->value >= memory->before_leap) || memory->support == 0) {
        memory->support = counter->rival.support;
        memory->before_leap = INFINITY;
    }
    counter->rival.support = 0;
    return COUNTER_CORRECTED;
}

static void follow_rival(struct counter *counter, double shown, double time)
{
    struct counter_rival *rival = &counter->rival;
    if (rival->support == 0 || shown < rival->shown - counter->limits.noise ||
        shown > rival->shown + most_rise(counter, time - rival->time)) {
        *rival = (struct counter_rival){.since = time};
    }
    rival->shown = shown;
    rival->time = time;
    rival->support++;
}

static bool rival_outweighs(const struct counter *counter)
{
    const struct counter_memory *memory = &counter->memory;
    const struct counter_rival *rival = &counter->rival;
    // If it only disputes the last leap, the readings before that are no evidence against it.
    const double value = rival->shown + memory->offset;
    double support = memory->support;
    if (value < memory->value && value >= memory->before_leap - counter->limits.noise) {
        support = memory->support_since_leap;
    }
    if (rival->support < CONFIRMATIONS) {
        return false;
    }
    if (support < CONFIRMATIONS) {
        return true;
    }
    return rival->support > RIVAL_MAJORITY * support && rival->time - rival->since >= RIVAL_SECONDS;
}

static enum counter_verdict judge_higher_rival(struct counter *counter, double value, double time)
{
    const struct counter_memory *memory = &counter->memory;
    if (value - memory->value <= most_rise(counter, time - memory->time)) {
        if (counter->rival.support < CONFIRMATIONS) {
            return COUNTER_UNCONFIRMED;
        }
        return confirm(counter, value, time);
    }
    if (rival_outweighs(counter)) {
        return correct(counter);
    }
    return COUNTER_TOO_HIGH;
}

static enum counter_verdict judge_lower_rival(struct counter *counter, double value, double time)
{
    const struct counter_memory *memory = &counter->memory;
    const double gap = memory->value - value;
    if (gap <= most_rise(counter, WAIT_SECONDS)) {
        return confirm(counter, memory->value, time);
    }
    // The meter will soon catch up with a value that is a little too high, so that never falls.
    if (gap <= most_rise(counter, LEAP_SECONDS) && memory->support >= CONFIRMATIONS) {
        return time - counter->rival.since >= RIVAL_SECONDS ? COUNTER_AGREES : COUNTER_TOO_LOW;
    }
    if (rival_outweighs(counter)) {
        return correct(counter);
    }
    return COUNTER_TOO_LOW;
}

// The user has given a value that the meter does not show. It may be a new meter that is to carry
// on the old one's total, or have a digit that cannot be seen.
static enum counter_verdict match_told_value(struct counter *counter, double time)
{
    struct counter_memory *memory = &counter->memory;
    const double shown = counter->rival.shown;
    if (counter->rival.support < CONFIRMATIONS) {
        return COUNTER_UNCONFIRMED;
    }
    if (shown < memory->value || shown > memory->value + most_rise(counter, time - memory->time)) {
        memory->offset = memory->value - shown;
    }
    return confirm(counter, shown + memory->offset, time);
}

// A picture that is read with the help of the counter's own value can confirm that value, but adds
// no more support. Otherwise a misread 7 would stand for ever, since every true 1 is a little like
// it.
static enum counter_verdict take_expected(struct counter *counter, struct sighting sighting,
                                          double time)
{
    struct counter_memory *memory = &counter->memory;
    const double value = sighting.expected + memory->offset;
    if (fabs(sighting.alone - sighting.expected) > most_rise(counter, LEAP_SECONDS)) {
        follow_rival(counter, sighting.alone, time);
        return rival_outweighs(counter) ? correct(counter) : rise_to(counter, value, time);
    }
    if (memory->support < CONFIRMATIONS) {
        return confirm(counter, value, time);
    }
    return rise_to(counter, value, time);
}

static enum counter_verdict judge(struct counter *counter, struct sighting sighting, double time)
{
    struct counter_memory *memory = &counter->memory;
    if (!isnan(sighting.expected)) {
        return take_expected(counter, sighting, time);
    }
    if (isnan(sighting.alone)) {
        return COUNTER_UNREAD;
    }
    double low;
    double high;
    counter_expect(counter, time, &low, &high);
    const double capacity = counter->limits.capacity;
    const double unwrapped = sighting.alone + capacity * ceil((low - sighting.alone) / capacity);
    if (unwrapped <= high) {
        return confirm(counter, unwrapped + memory->offset, time);
    }
    // An offset that made up for a misread digit is over once the meter shows the value itself.
    if (sighting.alone >= low + memory->offset && sighting.alone <= high + memory->offset) {
        memory->offset = 0;
        return confirm(counter, sighting.alone, time);
    }

    follow_rival(counter, sighting.alone, time);
    const double value = sighting.alone + memory->offset;
    if (isnan(memory->value)) {
        return correct(counter);
    }
    if (memory->just_told) {
        return match_told_value(counter, time);
    }
    if (value > memory->value) {
        return judge_higher_rival(counter, value, time);
    }
    return judge_lower_rival(counter, value, time);
}

enum counter_verdict counter_feed(struct counter *counter, struct sighting sighting, double time)
{
    const enum counter_verdict verdict = judge(counter, sighting, time);
    counter->tried_at = time;
    return verdict;
}

void counter_tell(struct counter *counter, double value, double time)
{
    counter->memory = (struct counter_memory){
        .value = value,
        .time = time,
        .support = INFINITY,
        .support_since_leap = INFINITY,
        .before_leap = INFINITY,
        .just_told = true,
    };
    counter->rival.support = 0;
}
