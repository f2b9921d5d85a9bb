#include "analyzer/readings/rate.h"

#include <math.h>
#include <string.h>

static const double SECONDS_PER_HOUR = 3600;
// The share of the span that must have passed. Over less, one step of the meter would be a flood.
static const double LEAST_SPAN_SHARE = 0.1;

static void drop_oldest(struct rate *rate)
{
    rate->count--;
    memmove(rate->samples, rate->samples + 1, rate->count * sizeof *rate->samples);
}

double rate_update(struct rate *rate, struct rate_sample latest, double span)
{
    // The oldest sample is the last one from before the span.
    while (rate->count > 1 && rate->samples[1].time <= latest.time - span) {
        drop_oldest(rate);
    }
    // At this spacing the span, that sample and the latest always fit.
    const double spacing = span / (RATE_SAMPLES - 3);
    if (rate->count == 0 || latest.time - rate->samples[rate->count - 1].time >= spacing) {
        rate->samples[rate->count++] = latest;
    }
    const struct rate_sample *oldest = &rate->samples[0];
    if (latest.time - oldest->time < LEAST_SPAN_SHARE * span) {
        return NAN;
    }
    return (latest.value - oldest->value) / (latest.time - oldest->time) * SECONDS_PER_HOUR;
}
