#include "model/element.h"

#include <math.h>
#include <stddef.h>

const char *const element_names[] = {"cube", "cross", "gauss", "mean", NULL};

// A cell's weight depends only on how many of its coordinates are off the centre.
static double weight(enum element element, int dims, int off_centre)
{
    switch (element) {
    case ELEMENT_CROSS:
        return off_centre <= 1;
    case ELEMENT_GAUSS:
        return pow(0.5, dims + off_centre);
    case ELEMENT_MEAN:
        return pow(3, -dims);
    case ELEMENT_CUBE:
        break;
    }
    return 1;
}

int element_weights(enum element element, int dims, double *weights)
{
    const int count = (int)lround(pow(3, dims));
    for (int cell = 0; cell < count; cell++) {
        int off_centre = 0;
        for (int stride = 1; stride < count; stride *= 3) {
            off_centre += cell / stride % 3 != 1;
        }
        weights[cell] = weight(element, dims, off_centre);
    }
    return count;
}
