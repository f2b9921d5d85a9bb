// A dial's scale: which value each direction of the needle stands for. Directions are in turns,
// clockwise from the right.
#pragma once

#include "analyzer/readings/settings.h"

struct scale {
    double start; // the direction of the first mark
    double sense; // 1 if the values rise clockwise, or else -1
    double turn;  // as in the settings
    int count;    // of the marks; a dial that goes round ends with its first mark again
    double sweeps[MAX_SCALE_MARKS + 1]; // how far each mark is round from the first
    double values[MAX_SCALE_MARKS + 1];
};

// Refuses marks that make no scale.
bool scale_check(const struct reading_settings *dial, struct option_problem *problem);
// `directions` has one for each of the dial's marks.
struct scale scale_make(const struct reading_settings *dial, const double *directions);

// Whether a direction is on the scale, or at most `margin` turns beyond one of its ends.
bool scale_holds(const struct scale *scale, double direction, double margin);
// Beyond the scale, the value is that of the nearer end.
double scale_value(const struct scale *scale, double direction);
double scale_direction(const struct scale *scale, double value);
// From the first mark to the last, or a whole turn.
double scale_range(const struct scale *scale);

// The direction of the point (x, y) from the origin.
double direction_of(double x, double y);
