#include "analyzer/readings/instrument.h"

#include "analyzer/readings/display.h"
#include "analyzer/readings/odometer.h"

#include <math.h>

// Seconds for which a value stands while it cannot be read, as when a display flickers; and the
// same for a counter's rate, so that a leak alarm's delay does not start again at every ripple.
static const double VALUE_HOLD = 2;
static const double RATE_HOLD = 60;

// A dial's value is rounded to a power of ten that gives its scale at least this many steps.
static const double DIAL_STEPS = 300;

// How far two readings of wheels or dials at rest may differ, in places of the fastest.
static const double NOISE_PLACES = 5;
// What a counter expects is not taken if another reading explains the picture this much better.
static const double MOST_ODDS_AGAINST = 1000;

static const char *const counter_doubts[] = {
    [COUNTER_TOO_LOW] = "the meter seems to show less than it did before",
    [COUNTER_TOO_HIGH] = "the meter seems to have risen faster than max_rate",
    [COUNTER_UNCONFIRMED] = "a new value is waiting to be confirmed",
};

// Dividing by a power of ten gives the nearest double to a decimal fraction. Multiplying by 0.1
// does not.
static double times_ten_to(double number, int power)
{
    return power < 0 ? number / pow(10, -power) : number * pow(10, power);
}

// What a number of the smallest steps that the instrument can show is worth.
static double worth_of(const struct reading_settings *settings, double steps)
{
    switch (settings->type) {
    case READING_DIAL:
        return times_ten_to(steps * settings->turn, -2 - settings->dials.count);
    case READING_WHEELS:
        return times_ten_to(steps, -1 - settings->decimals - settings->dials.count);
    default:
        return times_ten_to(steps, -settings->decimals);
    }
}

static struct counter_limits find_limits(const struct reading_settings *settings)
{
    struct counter_limits limits = {.max_rate = settings->max_rate};
    if (settings->type == READING_DIAL) {
        limits.digit = worth_of(settings, PLACES_PER_DIGIT);
        limits.capacity = settings->turn;
    } else {
        limits.digit = times_ten_to(1, -settings->decimals);
        limits.capacity = times_ten_to(1, settings->digits - settings->decimals);
    }
    // A display's last digit may tick over just after one picture and just before the next.
    limits.noise = worth_of(settings, settings->type == READING_SEGMENTS ? 1.5 : NOISE_PLACES);
    return limits;
}

void instrument_init(struct instrument *instrument, const struct reading_settings *settings)
{
    *instrument = (struct instrument){
        .settings = settings,
        .dial = {.settings = settings, .is_blank = true, .direction = NAN},
        .row = {.settings = settings},
        .counter = counter_make(find_limits(settings)),
    };
    instrument_lose(instrument, "it has not been read yet");
}

void instrument_lose(struct instrument *instrument, const char *reason)
{
    instrument->value = NAN;
    instrument->hourly_rise = NAN;
    instrument->doubt = reason;
    instrument->dial.direction = NAN;
    instrument->dial.is_blank = true;
}

static double sight_needle(struct instrument *instrument)
{
    const struct dial *dial = &instrument->dial;
    instrument->doubt = dial->doubt;
    if (isnan(dial->direction)) {
        return NAN;
    }
    const int power = (int)floor(log10(scale_range(&dial->scale) / DIAL_STEPS));
    const double steps = round(times_ten_to(dial_value_at(dial, dial->direction), -power));
    const double value = times_ten_to(steps, power);
    if (value == instrument->settings->turn || value == 0) {
        return 0; // and never -0
    }
    return value;
}

static void gather_parts(const struct instrument *instrument, struct odometer *odometer)
{
    const struct reading_settings *settings = instrument->settings;
    if (settings->type == READING_DIAL) {
        const struct chances chances = dial_value_chances(&instrument->dial);
        odometer_add(odometer, &chances, false);
    } else {
        for (int i = 0; i < settings->digits; i++) {
            odometer_add(odometer, &instrument->row.wheels[i], true);
        }
    }
    for (int i = 0; i < settings->dials.count; i++) {
        const struct chances chances = dial_value_chances(instrument->small_dials[i]);
        odometer_add(odometer, &chances, false);
    }
    odometer_finish(odometer);
}

static const char *explain_parts(const struct instrument *instrument)
{
    const struct reading_settings *settings = instrument->settings;
    for (int i = 0; settings->type == READING_WHEELS && i < settings->digits; i++) {
        if (instrument->row.wheels[i].nothing > 0.5F) {
            return "a wheel cannot be seen";
        }
        if (isnan(chances_sure_place(&instrument->row.wheels[i]))) {
            return "a wheel is not clear";
        }
    }
    if (settings->type == READING_DIAL && instrument->dial.doubt) {
        return instrument->dial.doubt;
    }
    for (int i = 0; i < settings->dials.count; i++) {
        if (instrument->small_dials[i]->doubt) {
            return "one of its dials is not clear";
        }
    }
    return "its digits do not fit together";
}

static struct sighting sight_geared_parts(struct instrument *instrument, double time)
{
    const struct reading_settings *settings = instrument->settings;
    struct odometer odometer = {0};
    gather_parts(instrument, &odometer);
    const struct odometer_reading alone = odometer_read(&odometer);
    struct sighting sighting = {worth_of(settings, alone.position), NAN};
    instrument->doubt = explain_parts(instrument);

    double low;
    double high;
    counter_expect(&instrument->counter, time, &low, &high);
    if (sighting.alone >= low && sighting.alone <= high) {
        return sighting;
    }
    const double step = worth_of(settings, 1);
    const struct odometer_reading expected =
        odometer_read_between(&odometer, low / step, high / step);
    if (expected.likelihood * MOST_ODDS_AGAINST >= alone.likelihood) {
        sighting.expected = worth_of(settings, expected.position);
    }
    return sighting;
}

// Gives the instrument the doubt that it is to have if the sighting is no use.
static struct sighting sight(struct instrument *instrument, double time)
{
    const struct reading_settings *settings = instrument->settings;
    if (settings->type == READING_SEGMENTS) {
        const double number = display_number(&instrument->row, &instrument->doubt);
        return (struct sighting){worth_of(settings, number), NAN};
    }
    if (settings->type == READING_WHEELS || settings->dials.count > 0 ||
        reading_is_counter(settings)) {
        return sight_geared_parts(instrument, time);
    }
    return (struct sighting){sight_needle(instrument), NAN};
}

static void accept_value(struct instrument *instrument, double value, double time)
{
    instrument->value = value;
    instrument->known_at = time;
    instrument->doubt = NULL;
}

static bool count(struct instrument *instrument, struct sighting sighting, double time)
{
    const bool had_value = !isnan(instrument->counter.memory.value);
    const enum counter_verdict verdict = counter_feed(&instrument->counter, sighting, time);
    if (verdict == COUNTER_UNREAD) {
        return false;
    }
    if (verdict != COUNTER_AGREES && verdict != COUNTER_CORRECTED) {
        instrument->doubt = counter_doubts[verdict];
        return false;
    }
    if (verdict == COUNTER_CORRECTED) {
        instrument->rate.count = 0;
    }
    accept_value(instrument, instrument->counter.memory.value, time);
    const struct rate_sample latest = {time, instrument->value};
    instrument->hourly_rise =
        rate_update(&instrument->rate, latest, instrument->settings->rate_span);
    return verdict == COUNTER_CORRECTED && had_value;
}

bool instrument_conclude(struct instrument *instrument, double time)
{
    const struct sighting sighting = sight(instrument, time);
    // Whatever hides the digits may have drawn the fit astray.
    if (isnan(sighting.alone) && isnan(sighting.expected)) {
        instrument->row.fit = (struct row_fit){0};
    }
    if (reading_is_counter(instrument->settings)) {
        return count(instrument, sighting, time);
    }
    if (!isnan(sighting.alone)) {
        accept_value(instrument, sighting.alone, time);
    }
    return false;
}

double instrument_value(const struct instrument *instrument, double time)
{
    if (instrument->doubt && time - instrument->known_at >= VALUE_HOLD) {
        return NAN;
    }
    return instrument->value;
}

double instrument_rate(const struct instrument *instrument, double time)
{
    if (instrument->doubt && time - instrument->known_at >= RATE_HOLD) {
        return NAN;
    }
    return instrument->hourly_rise;
}
