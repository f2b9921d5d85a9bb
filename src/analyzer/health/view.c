#include "analyzer/health/view.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

// A grid is handled as one long row, which vectorises. Its first and last columns are left empty,
// so nothing of one side reaches the other.
enum { MARGIN = 2 * SCENE_COLUMNS };

// The rounding tells the compiler that loops over a grid have no remainder.
static int count_of(enum view_scale scale)
{
    return SCENE_CELLS >> 2 * scale & ~63;
}

static void average_five(const float *restrict in, float *restrict out, enum view_scale scale,
                         int step)
{
    for (int i = 0; i < count_of(scale); i++) {
        out[i] = (in[i - 2 * step] + in[i - step] + in[i] + in[i + step] + in[i + 2 * step]) * 0.2F;
    }
}

void view_smooth(float *grid, enum view_scale scale)
{
    float padded[SCENE_CELLS + 2 * MARGIN], *inner = padded + MARGIN;
    memset(padded, 0, MARGIN * sizeof *padded);
    memset(inner + count_of(scale), 0, MARGIN * sizeof *padded);
    memcpy(inner, grid, count_of(scale) * sizeof *grid);
    average_five(inner, grid, scale, 1);
    memcpy(inner, grid, count_of(scale) * sizeof *grid);
    average_five(inner, grid, scale, SCENE_COLUMNS >> scale);
}

static void subtract_local_mean(float *restrict grid, enum view_scale scale)
{
    float mean[SCENE_CELLS];
    memcpy(mean, grid, count_of(scale) * sizeof *grid);
    view_smooth(mean, scale);
    for (int i = 0; i < count_of(scale); i++) {
        grid[i] = grid[i] != 0 ? grid[i] - mean[i] : 0;
    }
}

// There is no slope on the grid's rim, nor next to a NAN.
static void find_slopes(const float *restrict grid, enum view_scale scale, float *restrict across,
                        float *restrict down)
{
    const int columns = SCENE_COLUMNS >> scale, count = count_of(scale);
    memset(across, 0, count * sizeof *across);
    memset(down, 0, count * sizeof *down);
    for (int n = 0; n < ((count - 2 * columns) & ~63); n++) {
        const float *at = grid + columns + n;
        const float x = (at[1] - at[-1]) / 2, y = (at[columns] - at[-columns]) / 2;
        across[columns + n] = isnan(x + y) ? 0 : x;
        down[columns + n] = isnan(x + y) ? 0 : y;
    }
    for (int i = 0; i < count; i += columns) {
        across[i] = down[i] = across[i + columns - 1] = down[i + columns - 1] = 0;
    }
}

// Within 0.005, which is enough here, and unlike logf() it vectorises. NAN stays NAN.
static float rough_log(float value)
{
    union {
        float value;
        int32_t bits;
    } number = {value};
    const float exponent = (float)((number.bits >> 23) - 127);
    number.bits = (number.bits & 0x7fffff) | 0x3f800000;
    const float fraction = number.value - 1;
    return (exponent + fraction + 0.3466F * fraction * (1 - fraction)) * (float)M_LN2 + 0 * value;
}

static void find_outlines(const float *levels, enum view_scale scale, float aspect,
                          struct orientation *restrict outlines)
{
    float logs[SCENE_CELLS], x[SCENE_CELLS], y[SCENE_CELLS];
    for (int i = 0; i < count_of(scale); i++) {
        logs[i] = rough_log(levels[i] + VIEW_PEDESTAL);
    }
    find_slopes(logs, scale, x, y);
    // Removes the smooth gradient of the lighting, such as a lamp's glow or bands from mains
    // flicker.
    subtract_local_mean(x, scale);
    subtract_local_mean(y, scale);
    for (int i = 0; i < count_of(scale); i++) {
        const float u = x[i] / aspect, v = y[i];
        const float gain = OUTLINE_UNIT / (u * u + v * v + FAINT_SLOPE * FAINT_SLOPE);
        x[i] = (u * u - v * v) * gain;
        y[i] = 2 * u * v * gain;
    }
    // Removes the locally dominant direction. Otherwise any two pictures with many horizontal lines
    // would correlate.
    subtract_local_mean(x, scale);
    subtract_local_mean(y, scale);
    for (int i = 0; i < count_of(scale); i++) {
        outlines[i] = (struct orientation){(int16_t)x[i], (int16_t)y[i]};
    }
}

// Downsamples a grid in place, from `scale` to the next.
static void halve(float *levels, enum view_scale scale)
{
    const int columns = SCENE_COLUMNS >> scale;
    for (int y = 0; y < SCENE_ROWS >> scale; y += 2) {
        for (int x = 0; x < columns; x += 2) {
            const float *at = levels + y * columns + x;
            levels[(y * columns / 2 + x) / 2] = (at[0] + at[1] + at[columns] + at[columns + 1]) / 4;
        }
    }
}

static void measure_tile(struct scene_view *view, const bool hidden[SCENE_CELLS], int tile)
{
    const int corner = view_tile_corner(tile, VIEW_CELLS);
    int sum = 0, hidden_count = 0;
    for (int y = 0; y < SCENE_TILE_SIDE; y++) {
        for (int x = 0; x < SCENE_TILE_SIDE; x++) {
            sum += view->scene.cells[corner + y * SCENE_COLUMNS + x];
            hidden_count += hidden[corner + y * SCENE_COLUMNS + x];
        }
    }
    view->levels[tile] = (float)sum / (SCENE_TILE_SIDE * SCENE_TILE_SIDE * SCENE_LEVEL);
    view->masked[tile] = hidden_count > 0;
}

void view_make(struct scene_view *view, const bool hidden[SCENE_CELLS])
{
    const struct scene *scene = &view->scene;
    view->aspect = (float)(scene->width * SCENE_ROWS) / (float)(scene->height * SCENE_COLUMNS);
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        measure_tile(view, hidden, tile);
    }
    float levels[SCENE_CELLS];
    for (int i = 0; i < SCENE_CELLS; i++) {
        levels[i] = hidden[i] ? NAN : (float)scene->cells[i] / SCENE_LEVEL;
    }
    struct orientation *outlines = view->outlines;
    for (enum view_scale scale = VIEW_CELLS; scale < VIEW_SCALES; scale++) {
        find_outlines(levels, scale, view->aspect, outlines);
        outlines += count_of(scale);
        if (scale == VIEW_BLOCKS) {
            find_slopes(levels, scale, view->slopes.x, view->slopes.y);
        }
        halve(levels, scale);
    }
}

float median_of(float *values, int count)
{
    for (int i = 1; i < count; i++) {
        const float value = values[i];
        int place = i;
        for (; place > 0 && values[place - 1] > value; place--) {
            values[place] = values[place - 1];
        }
        values[place] = value;
    }
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
