#include "analyzer/readings/row.h"

#include <math.h>
#include <string.h>

// What a network gives after its scores. The last is the logarithm of the first one's error.
enum { OUTPUT_RIGHT, OUTPUT_DOWN, OUTPUT_HEIGHT, OUTPUT_SLANT, OUTPUT_LOG_ERROR };

enum { MOST_PASSES = 3 };
// In cells. A network's own guess of its error is never trusted to be less than this.
static const float LEAST_ERROR = 0.04F;
// In cells: how far a wheel at rest usually stands from the others, above or below.
static const float WHEEL_PLAY = 0.1F;
// A wheel that is further than this many places from a whole digit is turning.
static const double RESTING_PLACES = 2.5;
// In the deviations of a digit's cell, from its mean: its ground is nearer than the first of these,
// and even its strokes are nearer than the second.
static const float GROUND_GAP = 1;
static const float HIDDEN_GAP = 3;

static const int16_t *run_cell(struct network *network, const struct row_cell *cell,
                               float row_detail)
{
    int16_t inputs[CELL_PIXELS * CELL_CHANNELS];
    cell_write_inputs(cell, row_detail, inputs);
    return network_run(network, inputs);
}

// The last score is that of nothing, which is all that a picture with no contrast can show.
static void take_scores(float *scores, const int16_t *outputs, int count, float deviation)
{
    for (int i = 0; i < count; i++) {
        scores[i] = (float)outputs[i] / NETWORK_ONE;
    }
    for (int i = 0; deviation < LEAST_DEVIATION && i + 1 < count; i++) {
        scores[i] = -INFINITY;
    }
}

static struct digit_place take_place(const int16_t *outputs, float chance_of_digit)
{
    const float error = fmaxf(expf((float)outputs[OUTPUT_LOG_ERROR] / NETWORK_ONE), LEAST_ERROR);
    return (struct digit_place){
        .right = (float)outputs[OUTPUT_RIGHT] / NETWORK_ONE,
        .down = (float)outputs[OUTPUT_DOWN] / NETWORK_ONE,
        .height = (float)outputs[OUTPUT_HEIGHT] / NETWORK_ONE,
        .slant = (float)outputs[OUTPUT_SLANT] / NETWORK_ONE,
        .weight = fmaxf(chance_of_digit, 0) / (error * error),
    };
}

static bool is_at_rest(const struct chances *wheel)
{
    return fabs(remainder(chances_sure_place(wheel), PLACES_PER_DIGIT)) < RESTING_PLACES;
}

// How high the last wheel's digit stands is its reading. But the others are nearly always at rest,
// so they show the height from which that is to be measured.
static void read_wheels(struct row *row, struct network *network, const struct row_cell *cells,
                        int digits, struct digit_place *places)
{
    for (int i = 0; i < digits; i++) {
        const int16_t *outputs = run_cell(network, &cells[i], 0);
        float scores[PLACES + 1];
        take_scores(scores, outputs, PLACES + 1, cells[i].deviation);
        row->wheels[i] = chances_from_scores(scores);
        places[i] = take_place(outputs + PLACES + 1, 1 - row->wheels[i].nothing);
        if (i + 1 < digits && is_at_rest(&row->wheels[i])) {
            places[i].down_weight = 1 / (WHEEL_PLAY * WHEEL_PLAY);
        }
    }
}

// From one cell alone, the network cannot tell a blank from a digit that is lost in glare or under
// a cover. But a blank is about as bright as the last cell, in which every number has a digit.
static void check_blank(float signs[SIGN_COUNT], const struct row_cell *cell,
                        const struct row_cell *last)
{
    const float gap = fabsf(cell->mean - last->mean) / fmaxf(last->deviation, LEAST_DEVIATION);
    if (gap > HIDDEN_GAP) {
        signs[SIGN_NOTHING] += signs[SIGN_BLANK];
        signs[SIGN_BLANK] = 0;
    } else if (gap < GROUND_GAP && cell->deviation < LEAST_DEVIATION &&
               last->deviation >= LEAST_DEVIATION) {
        memset(signs, 0, SIGN_COUNT * sizeof *signs);
        signs[SIGN_BLANK] = 1;
    }
}

// Each cell is judged against the strongest of its row. Otherwise a blank would be taken for fog,
// and the faint trace of its unlit segments for an 8.
static void read_signs(struct row *row, struct network *network, const struct row_cell *cells,
                       int digits, struct digit_place *places)
{
    float row_detail = 0;
    float row_deviation = 0;
    for (int i = 0; i < digits; i++) {
        row_detail = fmaxf(row_detail, cells[i].detail_strength);
        row_deviation = fmaxf(row_deviation, cells[i].deviation);
    }
    for (int i = 0; i < digits; i++) {
        const int16_t *outputs = run_cell(network, &cells[i], row_detail);
        float *signs = row->signs[i];
        take_scores(signs, outputs, SIGN_COUNT, row_deviation);
        softmax(signs, SIGN_COUNT);
        check_blank(signs, &cells[i], &cells[digits - 1]);
        places[i] = take_place(outputs + SIGN_COUNT, 1 - signs[SIGN_BLANK] - signs[SIGN_NOTHING]);
        places[i].down_weight = places[i].weight;
    }
}

// The fit is kept for the next picture, so one pass is usually enough.
void row_read(struct row *row, struct network *network, const struct patch_slot *tiles)
{
    const int digits = row->settings->digits;
    struct row_picture picture;
    row_picture_fill(&picture, tiles, row_tile_count(digits));
    for (int pass = 1; pass <= MOST_PASSES; pass++) {
        struct row_cell cells[MAX_DIGITS];
        for (int i = 0; i < digits; i++) {
            cell_cut(&cells[i], &picture, row_fit_outline(&row->fit, digits, i));
        }
        struct digit_place places[MAX_DIGITS] = {0};
        if (row->settings->type == READING_WHEELS) {
            read_wheels(row, network, cells, digits, places);
        } else {
            read_signs(row, network, cells, digits, places);
        }
        if (!row_fit_improve(&row->fit, places, digits)) {
            return;
        }
    }
}
