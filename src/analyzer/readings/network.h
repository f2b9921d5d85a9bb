// Runs a small convolutional network in integers, so that every processor gives the same numbers.
// training/network.py writes the weights, and docs/development/readings.md has their format.
#pragma once

#include "base/arena.h"

#include <stdint.h>

// The integer that stands for an input or an output of 1.
enum { NETWORK_ONE = 256 };

struct network;

// The weights that are built into the program.
extern const uint8_t wheel_weights[], segment_weights[], dial_weights[];

// NULL if memory is short. Only one thread at a time may run the result.
struct network *network_load(const uint8_t *weights, struct arena *arena);
// Values go row by row, with the channels of one place together. The output lasts until the next
// run.
const int16_t *network_run(struct network *network, const int16_t *input);
// A number of standard deviations as an input. Outliers are clipped, as they were in training.
static inline int16_t network_input(float deviations)
{
    const float most = 4.5F;
    if (deviations > most) {
        deviations = most;
    } else if (deviations < -most) {
        deviations = -most;
    }
    return (int16_t)(deviations * NETWORK_ONE);
}
