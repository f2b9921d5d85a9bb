// Where a wheel or a needle may stand. A turn has 100 places, and each has a chance.
#pragma once

enum {
    PLACES = 100,
    PLACES_PER_DIGIT = 10,
    // A reading is the mean of the places that are this near to the likeliest.
    NEAR_PLACES = 3,
};

// The chance that a reading must have. With less, it is unknown.
static const float SURE_CHANCE = 0.9F;

// They add up to 1.
struct chances {
    float places[PLACES];
    float nothing; // that there is no wheel or needle to be seen
};

static inline int wrap_place(int place)
{
    return (place % PLACES + PLACES) % PLACES;
}

// Turns scores, which are logarithms, into chances that add up to 1.
void softmax(float *scores, int count);
// The last score is that of nothing.
struct chances chances_from_scores(const float scores[PLACES + 1]);
// From 0 up to PLACES, or NAN if no place is sure.
double chances_sure_place(const struct chances *chances);
