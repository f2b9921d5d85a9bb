// What a dial's pointer looks like, learned from examples. It helps the network with odd ones.
#pragma once

#include "analyzer/readings/rings.h"

struct dial_example {
    struct rings rings;
    double direction; // of the pointer, in turns
};

// It starts zeroed.
struct pointer_model {
    int example_count;
    float sum[PLACES][RING_VALUES]; // of the examples, each turned so that it points to place 0
};

void pointer_model_add(struct pointer_model *model, const struct dial_example *example);
// Raises the scores of the places at which the dial looks like the examples, and lowers the others.
void pointer_model_score(const struct pointer_model *model, const struct rings *rings,
                         float scores[PLACES]);
