#include "model/element.h"

#include <math.h>
#include <stddef.h>

const char *const element_names[] = {"cube", "cross", "gauss", "mean", NULL};

// A cell's weight depends only on how many of its coordinates are off the centre.
int element_weights(enum element element, int dims, double *weights)
{
    const int count = (int)lround(pow(3, dims));
    for (int cell = 0; cell < count; cell++) {
        int off_centre = 0;
        for (int stride = 1; stride < count; stride *= 3) {
            if (cell / stride % 3 != 1) {
                off_centre++;
            }
        }
        const double of_element[] = {
            [ELEMENT_CUBE] = 1,
            [ELEMENT_CROSS] = off_centre <= 1,
            [ELEMENT_GAUSS] = pow(0.5, dims + off_centre),
            [ELEMENT_MEAN] = pow(3, -dims),
        };
        weights[cell] = of_element[element];
    }
    return count;
}
