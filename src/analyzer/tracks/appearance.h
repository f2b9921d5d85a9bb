// What a track looks like, as a few samples of the picture. Finding them again tells how the thing
// itself has moved, whatever has joined or left its outline.
#pragma once

#include "analyzer/tracks/components.h"

enum { APPEARANCE_SAMPLES = 72 };

struct appearance_sample {
    int16_t x, y;
    uint8_t level;
};

struct track_appearance {
    int count;
    struct appearance_sample samples[APPEARANCE_SAMPLES];
};

// Where an appearance is sought. Each place is a shift from where it was taken.
struct appearance_search {
    struct vector expected;
    float side; // of the thing, in pixels
    struct vector starts[8];
    int start_count;
};

struct found_appearance {
    struct vector shift;
    float difference; // the mean of the samples', in levels
};

// Samples the part of a component that lies in a box.
void appearance_take(struct track_appearance *appearance, const struct components *components,
                     int index, struct box box, const struct motion *motion);
// The best match in the picture near any of the starts.
struct found_appearance appearance_find(const struct track_appearance *appearance,
                                        const struct appearance_search *search,
                                        const struct motion *motion);
