// Structuring elements: three cells on each axis, for any number of axes.
#pragma once

enum element { ELEMENT_CUBE, ELEMENT_CROSS, ELEMENT_GAUSS, ELEMENT_MEAN };

// In the order of the enum; ends with NULL.
extern const char *const element_names[];

// Fills 3^dims weights, the first axis changing fastest, and returns how many that is.
int element_weights(enum element element, int dims, double *weights);
