// Reads each digit of a row of wheels or segments, and finds where in their box the digits are.
#pragma once

#include "analyzer/readings/chances.h"
#include "analyzer/readings/network.h"
#include "analyzer/readings/row_fit.h"

// What a cell of a display can show, after the ten digits.
enum { SIGN_BLANK = 10, SIGN_MINUS, SIGN_NOTHING, SIGN_COUNT };

struct row {
    const struct reading_settings *settings;
    struct row_fit fit;

    // From the latest picture, for each cell from the left. The type says which is filled in.
    struct chances wheels[MAX_DIGITS];
    float signs[MAX_DIGITS][SIGN_COUNT];
};

// The row's tiles stand together, from `tiles` on.
void row_read(struct row *row, struct network *network, const struct patch_slot *tiles);
