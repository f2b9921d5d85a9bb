// Where a row's digits truly are in the box that the user has drawn. Lengths are in cells.
#pragma once

#include "analyzer/readings/cell.h"

// An offset that changes evenly along the row.
struct row_offset {
    float middle;
    float change; // from the box's left side to its right
};

// All zero means as the box was drawn.
struct row_fit {
    struct row_offset right, down, slant;
    float growth; // of the cells' height, as a share
};

// Where a network sees a digit in the cell that it was shown.
struct digit_place {
    float right, down, height, slant;
    // One over the variance of `right`, and of `down`. 0 if the digit says nothing about that.
    float weight, down_weight;
};

struct cell_outline row_fit_outline(const struct row_fit *fit, int digits, int cell);
// `places` has one for each cell of the fit. Returns false, and leaves the fit as it is, if that
// is good enough.
bool row_fit_improve(struct row_fit *fit, const struct digit_place *places, int digits);
