#include "analyzer/readings/odometer.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// The chance that the network is sure of a part, and wrong.
static const float BLUNDER_CHANCE = 0.001F;
// The chance that a slower part stands this many places from where the gears should hold it. This
// is a normal distribution with a deviation of 1.3 places.
static const float PLAY[] = {0.307F, 0.228F, 0.094F, 0.021F, 0.003F};
// A wheel moves on while the one after it goes from this place to the end of its turn.
enum { CARRY_START = 90 };
// Places by which a wheel may lag behind a dial that drives it.
enum { WHEEL_LAG = 3 };
// Of the fastest part: the most turns that are searched, and the least likelihood of a place that
// is worth trying.
enum { MOST_TURNS = 1000 };
static const float LEAST_LIKELIHOOD = 1e-4F;

// Meters differ in how the last wheel follows the first dial, so each way is tried.
enum gearing { GEARING_CARRY, GEARING_STEADY, GEARING_LAGGING, GEARING_COUNT };

void odometer_add(struct odometer *odometer, const struct chances *chances, bool is_wheel)
{
    const float anywhere = (chances->nothing + BLUNDER_CHANCE) / PLACES;
    for (int place = 0; place < PLACES; place++) {
        odometer->likelihoods[odometer->count][place] = chances->places[place] + anywhere;
    }
    odometer->count++;
    if (is_wheel) {
        odometer->wheel_count++;
    }
    odometer->fastest_is_hidden = chances->nothing > 0.5F;
}

void odometer_finish(struct odometer *odometer)
{
    for (int part = 0; part + 1 < odometer->count; part++) {
        float seen[PLACES];
        memcpy(seen, odometer->likelihoods[part], sizeof seen);
        for (int place = 0; place < PLACES; place++) {
            float sum = PLAY[0] * seen[place];
            for (int step = 1; step < (int)COUNT_OF(PLAY); step++) {
                sum +=
                    PLAY[step] * (seen[wrap_place(place - step)] + seen[wrap_place(place + step)]);
            }
            odometer->likelihoods[part][place] = sum;
        }
    }
}

// Where a part that shows this digit stands, if the next faster one stands at `faster`. A place
// before 0 or after 99 is not wrapped.
static int expected_place(const struct odometer *odometer, enum gearing gearing, int part,
                          int digit, int faster)
{
    const int start = PLACES_PER_DIGIT * digit;
    const bool drives_from_dial = part + 1 == odometer->wheel_count;
    const int steady = start + faster / PLACES_PER_DIGIT;
    if (part >= odometer->wheel_count || (drives_from_dial && gearing == GEARING_STEADY)) {
        return steady;
    }
    if (drives_from_dial && gearing == GEARING_LAGGING) {
        return steady - WHEEL_LAG;
    }
    return start + MAX(faster - CARRY_START, 0);
}

static int gearing_count(const struct odometer *odometer)
{
    const bool has_both = odometer->wheel_count > 0 && odometer->wheel_count < odometer->count;
    return has_both ? GEARING_COUNT : 1;
}

static int64_t position_count(const struct odometer *odometer)
{
    int64_t count = PLACES;
    for (int part = 1; part < odometer->count; part++) {
        count *= 10;
    }
    return count;
}

static double likelihood_of(const struct odometer *odometer, int64_t position)
{
    const int64_t count = position_count(odometer);
    position = (position % count + count) % count;
    double sum = 0;
    for (int gearing = 0; gearing < gearing_count(odometer); gearing++) {
        int place = (int)(position % PLACES);
        int64_t digits = position / PLACES;
        double product = odometer->likelihoods[odometer->count - 1][place];
        for (int part = odometer->count - 2; part >= 0; part--) {
            place = expected_place(odometer, gearing, part, (int)(digits % 10), place);
            product *= odometer->likelihoods[part][wrap_place(place)];
            digits /= 10;
        }
        sum += product;
    }
    return sum;
}

// The likeliest position so far, and the likelihood of all that have been tried.
struct position_search {
    int64_t best;
    double best_likelihood;
    double total;
};

// The positions near the best one make one answer, as far as they are between `low` and `high`.
static struct odometer_reading conclude(const struct odometer *odometer,
                                        const struct position_search *search, int64_t low,
                                        int64_t high)
{
    double near = 0;
    double moment = 0;
    for (int step = -NEAR_PLACES; step <= NEAR_PLACES; step++) {
        if (search->best + step >= low && search->best + step <= high) {
            const double likelihood = likelihood_of(odometer, search->best + step);
            near += likelihood;
            moment += likelihood * step;
        }
    }
    if (odometer->fastest_is_hidden || near <= SURE_CHANCE * search->total) {
        return (struct odometer_reading){NAN, near};
    }
    return (struct odometer_reading){(double)search->best + round(moment / near), near};
}

// The ways in which a part and all the faster ones can stand, for each place of that part. A
// lagging wheel may stand before place 0.
struct place_searches {
    struct position_search at[WHEEL_LAG + PLACES];
};

static void merge(struct position_search *into, const struct position_search *other)
{
    into->total += other->total;
    if (other->best_likelihood > into->best_likelihood) {
        into->best = other->best;
        into->best_likelihood = other->best_likelihood;
    }
}

// One step of Viterbi's algorithm. `digit_worth` is in positions.
static struct place_searches add_part(const struct odometer *odometer, enum gearing gearing,
                                      int part, int64_t digit_worth,
                                      const struct place_searches *faster)
{
    struct place_searches slower = {0};
    for (int from = -WHEEL_LAG; from < PLACES; from++) {
        const struct position_search *before = &faster->at[WHEEL_LAG + from];
        for (int digit = 0; before->total > 0 && digit < 10; digit++) {
            const int place = expected_place(odometer, gearing, part, digit, from);
            const double likelihood = odometer->likelihoods[part][wrap_place(place)];
            const struct position_search after = {before->best + digit * digit_worth,
                                                  before->best_likelihood * likelihood,
                                                  before->total * likelihood};
            merge(&slower.at[WHEEL_LAG + place], &after);
        }
    }
    return slower;
}

struct odometer_reading odometer_read(const struct odometer *odometer)
{
    struct position_search search = {0};
    for (int gearing = 0; gearing < gearing_count(odometer); gearing++) {
        struct place_searches searches = {0};
        for (int place = 0; place < PLACES; place++) {
            const double likelihood = odometer->likelihoods[odometer->count - 1][place];
            searches.at[WHEEL_LAG + place] =
                (struct position_search){place, likelihood, likelihood};
        }
        int64_t digit_worth = PLACES;
        for (int part = odometer->count - 2; part >= 0; part--) {
            searches = add_part(odometer, gearing, part, digit_worth, &searches);
            digit_worth *= 10;
        }
        for (size_t i = 0; i < COUNT_OF(searches.at); i++) {
            merge(&search, &searches.at[i]);
        }
    }
    struct odometer_reading reading = conclude(odometer, &search, INT64_MIN, INT64_MAX);
    const double count = (double)position_count(odometer);
    reading.position -= count * floor(reading.position / count);
    return reading;
}

struct odometer_reading odometer_read_between(const struct odometer *odometer, double low,
                                              double high)
{
    // This is also false if either is NAN.
    const bool is_searchable = high - low <= MOST_TURNS * PLACES && fabs(low) < 0x1p62;
    if (!is_searchable) {
        return (struct odometer_reading){NAN, 0};
    }
    const int64_t first = llround(low);
    const int64_t last = llround(high);
    struct position_search search = {.best = first};
    for (int64_t start = first; start <= last && start < first + PLACES; start++) {
        const int place = wrap_place((int)(start % PLACES));
        if (odometer->likelihoods[odometer->count - 1][place] < LEAST_LIKELIHOOD) {
            continue;
        }
        for (int64_t position = start; position <= last; position += PLACES) {
            const double likelihood = likelihood_of(odometer, position);
            merge(&search, &(struct position_search){position, likelihood, likelihood});
        }
    }
    if (search.total == 0) {
        return (struct odometer_reading){NAN, 0};
    }
    return conclude(odometer, &search, first, last);
}
