#include "analyzer/readings/row.h"

#include <math.h>
#include <string.h>

// These match training/cells.py and segments.py.
enum { CELL_WIDTH = 24, CELL_HEIGHT = 32, CELL_PIXELS = CELL_WIDTH * CELL_HEIGHT };
static const float MIDDLE_LEVEL = 128;
// A display's cell is judged against at least this share of its row's greatest contrast. Otherwise
// the faint trace of its unlit segments would be an 8.
static const float ROW_CONTRAST_SHARE = 0.6F;

// What the network gives after its scores. The last is the logarithm of the first one's error.
enum { OUTPUT_RIGHT, OUTPUT_DOWN, OUTPUT_HEIGHT, OUTPUT_LOG_ERROR };

enum { MOST_PASSES = 3 };
// The rest are in cells. A smaller error of the fit than this is not worth another pass.
static const float FIT_TOLERANCE = 0.1F;
// The network's own guess of its error is never trusted to be less than this.
static const float LEAST_ERROR = 0.04F;
// How far off a box usually is, which holds the fit back while few digits can be seen.
static const float USUAL_OFFSET = 0.3F;
// A row that moved by a whole cell would give another number.
static const float MOST_OFFSET = 0.7F;
static const float MOST_GROWTH = 0.35F;
// The heights at which digits are read best.
static const float LEAST_DIGIT_HEIGHT = 0.48F;
static const float MOST_DIGIT_HEIGHT = 0.74F;

struct row_picture {
    int width;
    float luma[TILE_SIDE * MAX_ROW_TILES * TILE_SIDE];
};

struct row_cell {
    float levels[CELL_PIXELS];
    float mean, deviation;
};

// Where the network sees a digit in its cell.
struct digit_place {
    float along; // where the cell is in the row, from -0.5 to 0.5
    float right, down, height;
    float weight; // one over the variance; 0 if there is no digit
};

static void join_tiles(struct row_picture *picture, const struct patch_slot *tiles, int count)
{
    picture->width = count * TILE_SIDE;
    for (int tile = 0; tile < count; tile++) {
        for (int y = 0; y < TILE_SIDE; y++) {
            for (int x = 0; x < TILE_SIDE; x++) {
                picture->luma[y * picture->width + tile * TILE_SIDE + x] =
                    luma_of(tiles[tile].result->pixels[y * TILE_SIDE + x]);
            }
        }
    }
}

static float offset_at(struct row_offset offset, float along)
{
    return offset.middle + offset.change * along;
}

static float along_row(const struct row *row, int cell)
{
    return ((float)cell + 0.5F) / (float)row->settings->digits - 0.5F;
}

static void cut_cell(struct row_cell *cell, const struct row *row,
                     const struct row_picture *picture, float along)
{
    const struct row_fit *fit = &row->fit;
    const float digits = (float)row->settings->digits;
    const float width = TILED_CELL_WIDTH * (1 + fit->right.change / digits);
    const float height = TILED_CELL_HEIGHT * (1 + fit->growth);
    const float middle_x = (float)picture->width / 2 +
                           TILED_CELL_WIDTH * (along * digits + offset_at(fit->right, along));
    const float middle_y = TILE_SIDE / 2.0F + TILED_CELL_HEIGHT * offset_at(fit->down, along);
    double sum = 0;
    double squares = 0;
    for (int line = 0; line < CELL_HEIGHT; line++) {
        const float y = middle_y + height * (((float)line + 0.5F) / CELL_HEIGHT - 0.5F);
        for (int column = 0; column < CELL_WIDTH; column++) {
            const float x = middle_x + width * (((float)column + 0.5F) / CELL_WIDTH - 0.5F);
            const float level = sample_between(picture->luma, picture->width, x, y);
            cell->levels[line * CELL_WIDTH + column] = level;
            sum += level;
            squares += (double)level * level;
        }
    }
    cell->mean = (float)(sum / CELL_PIXELS);
    cell->deviation = (float)sqrt(fmax(squares - sum * sum / CELL_PIXELS, 0) / CELL_PIXELS);
}

static const int16_t *run_cell(struct network *network, const struct row_cell *cell, float contrast)
{
    int16_t input[2 * CELL_PIXELS];
    int16_t *next = input;
    const float gain = 1 / fmaxf(contrast, LEAST_DEVIATION);
    for (int i = 0; i < CELL_PIXELS; i++) {
        *next++ = network_input((cell->levels[i] - cell->mean) * gain);
        *next++ = network_input((cell->levels[i] - MIDDLE_LEVEL) / MIDDLE_LEVEL);
    }
    return network_run(network, input);
}

// The last score is that of nothing, which is all that a picture with no contrast can show.
static void take_scores(float *scores, const int16_t *outputs, int count, float contrast)
{
    for (int i = 0; i < count; i++) {
        scores[i] = (float)outputs[i] / NETWORK_ONE;
    }
    for (int i = 0; contrast < LEAST_DEVIATION && i + 1 < count; i++) {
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
        .weight = fmaxf(chance_of_digit, 0) / (error * error),
    };
}

static struct digit_place read_wheel(struct chances *chances, struct network *network,
                                     const struct row_cell *cell)
{
    const int16_t *outputs = run_cell(network, cell, cell->deviation);
    float scores[PLACES + 1];
    take_scores(scores, outputs, PLACES + 1, cell->deviation);
    *chances = chances_from_scores(scores);
    return take_place(outputs + PLACES + 1, 1 - chances->nothing);
}

static struct digit_place read_sign(float signs[SIGN_COUNT], struct network *network,
                                    const struct row_cell *cell, float row_contrast)
{
    const float contrast = fmaxf(cell->deviation, ROW_CONTRAST_SHARE * row_contrast);
    const int16_t *outputs = run_cell(network, cell, contrast);
    take_scores(signs, outputs, SIGN_COUNT, row_contrast);
    softmax(signs, SIGN_COUNT);
    return take_place(outputs + SIGN_COUNT, 1 - signs[SIGN_BLANK] - signs[SIGN_NOTHING]);
}

static void read_cells(struct row *row, struct network *network, const struct row_picture *picture,
                       struct digit_place *places)
{
    const int digits = row->settings->digits;
    struct row_cell cells[MAX_DIGITS];
    float row_contrast = 0;
    for (int i = 0; i < digits; i++) {
        cut_cell(&cells[i], row, picture, along_row(row, i));
        row_contrast = fmaxf(row_contrast, cells[i].deviation);
    }
    for (int i = 0; i < digits; i++) {
        if (row->settings->type == READING_WHEELS) {
            places[i] = read_wheel(&row->wheels[i], network, &cells[i]);
        } else {
            places[i] = read_sign(row->signs[i], network, &cells[i], row_contrast);
        }
        places[i].along = along_row(row, i);
    }
}

// --- Fitting the cells to the digits

// The sums for a weighted fit of a straight line.
struct line_sums {
    float weight, along, along_squared, offset, along_offset;
};

// The user's box counts as evidence too: that both of the row's ends are where it has them.
static const struct line_sums DRAWN_BOX = {
    .weight = 2 / (USUAL_OFFSET * USUAL_OFFSET),
    .along_squared = 0.5F / (USUAL_OFFSET * USUAL_OFFSET),
};

static void add_point(struct line_sums *sums, const struct digit_place *place, float offset)
{
    sums->weight += place->weight;
    sums->along += place->weight * place->along;
    sums->along_squared += place->weight * place->along * place->along;
    sums->offset += place->weight * offset;
    sums->along_offset += place->weight * place->along * offset;
}

static struct row_offset solve_line(const struct line_sums *sums)
{
    const float change = (sums->weight * sums->along_offset - sums->along * sums->offset) /
                         (sums->weight * sums->along_squared - sums->along * sums->along);
    const float middle = (sums->offset - change * sums->along) / sums->weight;
    const float left = clamp_between(middle - change / 2, -MOST_OFFSET, MOST_OFFSET);
    const float right = clamp_between(middle + change / 2, -MOST_OFFSET, MOST_OFFSET);
    return (struct row_offset){(left + right) / 2, right - left};
}

static struct row_fit fit_cells(const struct row *row, const struct digit_place *places)
{
    const struct row_fit *old = &row->fit;
    struct line_sums right = DRAWN_BOX;
    struct line_sums down = DRAWN_BOX;
    float heights = DRAWN_BOX.weight * (LEAST_DIGIT_HEIGHT + MOST_DIGIT_HEIGHT) / 2;
    for (int i = 0; i < row->settings->digits; i++) {
        const struct digit_place *place = &places[i];
        add_point(&right, place, offset_at(old->right, place->along) + place->right);
        add_point(&down, place,
                  offset_at(old->down, place->along) + place->down * (1 + old->growth));
        heights += place->weight * place->height * (1 + old->growth);
    }
    const float height = heights / right.weight;
    const float growth = height / clamp_between(height, LEAST_DIGIT_HEIGHT, MOST_DIGIT_HEIGHT) - 1;
    struct row_fit fit = {.right = solve_line(&right),
                          .growth = clamp_between(growth, -MOST_GROWTH, MOST_GROWTH)};
    // How high a wheel's digit stands is its reading, and no fault of the box.
    if (row->settings->type == READING_SEGMENTS) {
        fit.down = solve_line(&down);
    }
    return fit;
}

// At the end of the row where they differ most.
static float offset_gap(struct row_offset a, struct row_offset b)
{
    return fabsf(a.middle - b.middle) + fabsf(a.change - b.change) / 2;
}

static bool are_close(const struct row_fit *a, const struct row_fit *b)
{
    return offset_gap(a->right, b->right) < FIT_TOLERANCE &&
           offset_gap(a->down, b->down) < FIT_TOLERANCE &&
           fabsf(a->growth - b->growth) < FIT_TOLERANCE;
}

// The fit is kept for the next picture, so one pass is usually enough.
void row_read(struct row *row, struct network *network, const struct patch_slot *tiles)
{
    struct row_picture picture;
    join_tiles(&picture, tiles, row_tile_count(row->settings->digits));
    for (int pass = 1; pass <= MOST_PASSES; pass++) {
        struct digit_place places[MAX_DIGITS] = {0};
        read_cells(row, network, &picture, places);
        const struct row_fit better = fit_cells(row, places);
        if (are_close(&better, &row->fit)) {
            return;
        }
        row->fit = better;
    }
}
