#include "analyzer/readings/pointer_model.h"

#include <math.h>

// A pointer is often the only red thing on its dial.
static const float REDNESS_WEIGHT = 2;
// A better correlation than this speaks for a place, and a worse one against it.
static const float NEUTRAL_CORRELATION = 0.35F;
// The score that a correlation of 1 is worth. It grows with the examples, since the face's own
// print averages out of them.
static const float LEAST_WEIGHT = 5;
static const float WEIGHT_PER_EXAMPLE = 5;
static const float MOST_WEIGHT = 20;
// A dial is taught because the network finds it hard, so its own scores count only this much.
static const float NETWORK_TRUST = 0.5F;

static float length_of(const float pattern[PLACES][RING_VALUES])
{
    float squares = 0;
    for (int place = 0; place < PLACES; place++) {
        for (int i = 0; i < RING_VALUES; i++) {
            squares += pattern[place][i] * pattern[place][i];
        }
    }
    return fmaxf(sqrtf(squares), 1e-6F);
}

// Leaves out what is the same all the way round, which says nothing of the direction.
static void find_pattern(float pattern[PLACES][RING_VALUES], const struct rings *rings)
{
    for (int i = 0; i < RING_VALUES; i++) {
        float mean = 0;
        for (int place = 0; place < PLACES; place++) {
            mean += (float)rings->values[place][i] / PLACES;
        }
        const float weight = i < RINGS ? 1 : REDNESS_WEIGHT;
        for (int place = 0; place < PLACES; place++) {
            pattern[place][i] = weight * ((float)rings->values[place][i] - mean);
        }
    }
}

void pointer_model_add(struct pointer_model *model, const struct dial_example *example)
{
    float pattern[PLACES][RING_VALUES];
    find_pattern(pattern, &example->rings);
    const float length = length_of(pattern);
    const int pointer = (int)lround(example->direction * PLACES);
    for (int place = 0; place < PLACES; place++) {
        for (int i = 0; i < RING_VALUES; i++) {
            model->sum[place][i] += pattern[wrap_place(place + pointer)][i] / length;
        }
    }
    model->example_count++;
}

// Each ring has its own sum until the end, which lets the compiler use vectors.
static float product_at(const struct pointer_model *model, const float pattern[PLACES][RING_VALUES],
                        int pointer)
{
    float sums[RING_VALUES] = {0};
    for (int place = 0; place < PLACES; place++) {
        const float *seen = pattern[(place + pointer) % PLACES];
        for (int i = 0; i < RING_VALUES; i++) {
            sums[i] += model->sum[place][i] * seen[i];
        }
    }
    float product = 0;
    for (int i = 0; i < RING_VALUES; i++) {
        product += sums[i];
    }
    return product;
}

void pointer_model_score(const struct pointer_model *model, const struct rings *rings,
                         float scores[PLACES])
{
    if (model->example_count == 0) {
        return;
    }
    float pattern[PLACES][RING_VALUES];
    find_pattern(pattern, rings);
    const float lengths = length_of(pattern) * length_of(model->sum);
    const float weight =
        fminf(LEAST_WEIGHT + WEIGHT_PER_EXAMPLE * (float)model->example_count, MOST_WEIGHT);
    for (int place = 0; place < PLACES; place++) {
        const float correlation = product_at(model, pattern, place) / lengths;
        scores[place] =
            NETWORK_TRUST * scores[place] + weight * (correlation - NEUTRAL_CORRELATION);
    }
}
