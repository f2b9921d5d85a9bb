#include "analyzer/readings/rings.h"

#include "analyzer/readings/network.h"

#include <math.h>

// These match training/dials.py.
static const float INNER_RING = 0.1F;
static const float OUTER_RING = 1.05F;

void dial_picture_fill(struct dial_picture *picture, const struct patch_result *tile)
{
    for (int i = 0; i < TILE_SIDE * TILE_SIDE; i++) {
        picture->luma[i] = luma_of(tile->pixels[i]);
        picture->redness[i] = (float)(tile->pixels[i][0] - tile->pixels[i][1]);
    }
}

static void sample_rings(float levels[PLACES][RING_VALUES], const struct dial_picture *picture,
                         const float pivot[2])
{
    const float pixels_per_unit = TILE_SIDE / (2 * DIAL_REACH);
    for (int place = 0; place < PLACES; place++) {
        const float angle = (float)(2 * M_PI * place / PLACES);
        const float right = cosf(angle);
        const float down = sinf(angle);
        for (int ring = 0; ring < RINGS; ring++) {
            const float radius = INNER_RING + (OUTER_RING - INNER_RING) * (float)ring / (RINGS - 1);
            const float x = (DIAL_REACH + pivot[0] + radius * right) * pixels_per_unit;
            const float y = (DIAL_REACH + pivot[1] + radius * down) * pixels_per_unit;
            levels[place][ring] = sample_between(picture->luma, TILE_SIDE, x, y);
            levels[place][RINGS + ring] = sample_between(picture->redness, TILE_SIDE, x, y);
        }
    }
}

bool rings_unroll(struct rings *rings, const struct dial_picture *picture, const float pivot[2])
{
    float levels[PLACES][RING_VALUES];
    sample_rings(levels, picture, pivot);

    // The luma and the redness each have their own mean, and share one deviation.
    float means[2] = {0, 0};
    for (int place = 0; place < PLACES; place++) {
        for (int ring = 0; ring < RINGS; ring++) {
            means[0] += levels[place][ring] / (PLACES * RINGS);
            means[1] += levels[place][RINGS + ring] / (PLACES * RINGS);
        }
    }
    float squares = 0;
    for (int place = 0; place < PLACES; place++) {
        for (int i = 0; i < RING_VALUES; i++) {
            levels[place][i] -= means[i / RINGS];
            squares += levels[place][i] * levels[place][i];
        }
    }
    const float deviation = sqrtf(squares / (PLACES * RING_VALUES));
    const float gain = 1 / fmaxf(deviation, LEAST_DEVIATION);
    for (int place = 0; place < PLACES; place++) {
        for (int i = 0; i < RING_VALUES; i++) {
            rings->values[place][i] = network_input(levels[place][i] * gain);
        }
    }
    return deviation >= LEAST_DEVIATION;
}
