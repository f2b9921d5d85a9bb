#include "analyzer/readings/cell.h"

#include "analyzer/readings/network.h"
#include "base/util.h"

#include <math.h>

// These match training/cells.py.
enum { DETAIL_REACH = 3 };             // pixels
static const float LEAST_DETAIL = 1;   // levels
static const float MIDDLE_LEVEL = 128; // levels

void row_picture_fill(struct row_picture *picture, const struct patch_slot *tiles, int count)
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

static void find_detail(struct row_cell *cell)
{
    float squares = 0;
    for (int y = 0; y < CELL_HEIGHT; y++) {
        const float *line = cell->levels[y];
        const float *above = cell->levels[MAX(y - DETAIL_REACH, 0)];
        const float *below = cell->levels[MIN(y + DETAIL_REACH, CELL_HEIGHT - 1)];
        for (int x = 0; x < CELL_WIDTH; x++) {
            const float around = above[x] + below[x] + line[MAX(x - DETAIL_REACH, 0)] +
                                 line[MIN(x + DETAIL_REACH, CELL_WIDTH - 1)];
            cell->detail[y][x] = line[x] - around / 4;
            squares += cell->detail[y][x] * cell->detail[y][x];
        }
    }
    cell->detail_strength = sqrtf(squares / CELL_PIXELS);
}

void cell_cut(struct row_cell *cell, const struct row_picture *picture, struct cell_outline outline)
{
    double sum = 0;
    double squares = 0;
    for (int line = 0; line < CELL_HEIGHT; line++) {
        const float down = ((float)line + 0.5F) / CELL_HEIGHT - 0.5F;
        const float y = outline.y + outline.height * down;
        const float middle = outline.x - outline.slant * down;
        for (int column = 0; column < CELL_WIDTH; column++) {
            const float x = middle + outline.width * (((float)column + 0.5F) / CELL_WIDTH - 0.5F);
            const float level = sample_between(picture->luma, picture->width, x, y);
            cell->levels[line][column] = level;
            sum += level;
            squares += (double)level * level;
        }
    }
    cell->mean = (float)(sum / CELL_PIXELS);
    cell->deviation = (float)sqrt(fmax(squares - sum * sum / CELL_PIXELS, 0) / CELL_PIXELS);
    find_detail(cell);
}

void cell_write_inputs(const struct row_cell *cell, float row_detail,
                       int16_t inputs[CELL_PIXELS * CELL_CHANNELS])
{
    const float shape_gain = 1 / fmaxf(cell->deviation, LEAST_DEVIATION);
    const float detail_gain = 1 / fmaxf(fmaxf(cell->detail_strength, row_detail), LEAST_DETAIL);
    for (int y = 0; y < CELL_HEIGHT; y++) {
        for (int x = 0; x < CELL_WIDTH; x++) {
            const float level = cell->levels[y][x];
            *inputs++ = network_input((level - cell->mean) * shape_gain);
            *inputs++ = network_input((level - MIDDLE_LEVEL) / MIDDLE_LEVEL);
            *inputs++ = network_input(cell->detail[y][x] * detail_gain);
        }
    }
}
