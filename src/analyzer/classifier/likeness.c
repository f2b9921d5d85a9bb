#include "analyzer/classifier/likeness.h"

#include "base/util.h"

#include <limits.h>
#include <stdlib.h>

enum {
    // How far a patch may be from an example as a whole, in the features' units.
    MOST_DISTANCE = 400,
    // A cell may always differ by this much: a third of a stop, or 20 grey levels of chroma.
    LEAST_TOLERANCE = 80,
    // A class's spread is measured on at most so many of its examples, if it has enough to tell.
    MOST_PROBES = 31,
    LEAST_PROBES = 5,
};

// A cell may also differ by so many times the class's spread.
static const double TOLERATED_SPREADS = 2.5;

// Sorts them. qsort() may allocate, which the frame loop must not.
static int median_of(int *values, int count)
{
    for (int i = 1; i < count; i++) {
        const int value = values[i];
        int place = i;
        for (; place > 0 && values[place - 1] > value; place--) {
            values[place] = values[place - 1];
        }
        values[place] = value;
    }
    return values[count / 2];
}

// The greatest difference in any cell, apart from a change of light that most of them share.
static int cell_difference(const struct cell_means *a, const struct cell_means *b)
{
    int greatest = 0;
    for (int plane = 0; plane < CELL_PLANES; plane++) {
        int differences[CELLS];
        for (int cell = 0; cell < CELLS; cell++) {
            differences[cell] = a->planes[plane][cell] - b->planes[plane][cell];
        }
        const int shared = median_of(differences, CELLS);
        greatest = MAX(greatest, MAX(shared - differences[0], differences[CELLS - 1] - shared));
    }
    return greatest;
}

static int difference_from_nearest(const struct kept_example *examples, int count, int probe)
{
    int least = INT_MAX;
    for (int i = 0; i < count; i++) {
        if (i != probe) {
            const int difference =
                cell_difference(&examples[i].features.cells, &examples[probe].features.cells);
            least = MIN(least, difference);
        }
    }
    return least;
}

// The spread is how much a typical example differs from the nearest other.
int likeness_tolerance(const struct kept_example *examples, int count, int class)
{
    int first = 0;
    while (first < count && examples[first].class != class) {
        first++;
    }
    int own = 0;
    while (first + own < count && examples[first + own].class == class) {
        own++;
    }
    if (own < LEAST_PROBES) {
        return LEAST_TOLERANCE;
    }
    const int probes = MIN(own, MOST_PROBES);
    int differences[MOST_PROBES];
    for (int i = 0; i < probes; i++) {
        differences[i] = difference_from_nearest(examples + first, own, i * own / probes);
    }
    const int spread = median_of(differences, probes);
    return MAX((int)(TOLERATED_SPREADS * spread), LEAST_TOLERANCE);
}

static bool is_near_as_whole(const struct features *a, const struct features *b)
{
    int32_t sum = 0;
    for (int i = 0; i < FEATURE_COUNT; i++) {
        const int16_t difference = (int16_t)(a->values[i] - b->values[i]);
        sum += difference * difference;
    }
    return sum <= MOST_DISTANCE * MOST_DISTANCE;
}

bool likeness_is_close(const struct kept_example *examples, int count, int class, int tolerance,
                       const struct features *features)
{
    for (const struct kept_example *example = examples; example < examples + count; example++) {
        if (example->class == class && is_near_as_whole(&example->features, features) &&
            cell_difference(&example->features.cells, &features->cells) <= tolerance) {
            return true;
        }
    }
    return false;
}
