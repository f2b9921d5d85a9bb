// Counts go in as square roots, so that no one strong edge or colour outweighs the rest. Each
// factor sets how much its group of features weighs against the others.
#include "analyzer/classifier/features.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>

enum {
    DIRECTIONS = 8,
    STRENGTHS = 7,
    HUES = 12,
    HALF_SIDE = PATCH_SIDE / 2,
    CHROMA_PARTS = 4,   // of a grey level
    LUMA_OFFSET = 16,   // keeps the noise of the shadows out of the logarithm
    MEDIAN_SPAN = 1100, // the samples of a grid differ by less
};

// The weight of each group of features.
static const float EDGE_AMOUNT_WEIGHT = 1.1F;
static const float EDGE_SHARE_WEIGHT = 113;
static const float TEXTURE_WEIGHT = 250;
static const float HUE_WEIGHT = 80;
static const float LIGHT_CELL_WEIGHT = 2.5F;
static const float CHROMA_CELL_WEIGHT = 6.5F;
// Subtracted from the mean of the `light` plane, in its units, to bring that near zero.
static const float MIDDLE_LIGHT = 1536;

// A square of samples.
struct sample_grid {
    int side;
    int16_t samples[PATCH_PIXELS];
};

struct planes {
    struct sample_grid light;     // 256 log2(luma + LUMA_OFFSET)
    struct sample_grid chroma[2]; // blue and red, at half the size
};

// Appends to a list of features.
static void put(int16_t **next, float value)
{
    *(*next)++ = (int16_t)(value + copysignf(0.5F, value));
}

static float signed_root(float value)
{
    return copysignf(sqrtf(fabsf(value)), value);
}

static void halve(struct sample_grid *half, const struct sample_grid *grid)
{
    const int side = grid->side;
    half->side = side / 2;
    for (int y = 0; y < side / 2; y++) {
        for (int x = 0; x < side / 2; x++) {
            const int16_t *at = grid->samples + 2 * (y * side + x);
            half->samples[y * side / 2 + x] =
                (int16_t)((at[0] + at[1] + at[side] + at[side + 1] + 2) >> 2);
        }
    }
}

static float mean_of(const struct sample_grid *grid)
{
    int sum = 0;
    for (int i = 0; i < grid->side * grid->side; i++) {
        sum += grid->samples[i];
    }
    return (float)sum / (float)(grid->side * grid->side);
}

static void subtract_median(struct sample_grid *grid)
{
    const int count = grid->side * grid->side;
    int median = INT16_MAX;
    for (int i = 0; i < count; i++) {
        median = MIN(median, grid->samples[i]);
    }
    uint16_t tally[MEDIAN_SPAN] = {0};
    for (int i = 0; i < count; i++) {
        tally[grid->samples[i] - median]++;
    }
    for (int bin = 0, seen = tally[0]; 2 * seen < count; seen += tally[++bin]) {
        median++;
    }
    for (int i = 0; i < count; i++) {
        grid->samples[i] = (int16_t)(grid->samples[i] - median);
    }
}

// The middle of a zone says most about it, since its neighbours reach over its border.
static int centre_weight(int x, int y, int side)
{
    return (2 * MIN(x, side - 1 - x) + 1) * (2 * MIN(y, side - 1 - y) + 1);
}

static float total_centre_weight(int side)
{
    return (float)(side * side * side * side) / 4;
}

// Returns the mean luma.
static float make_planes(struct planes *planes, const struct zone_patch *patch, float contrast)
{
    uint8_t levels[3][UINT8_MAX + 1];
    for (int colour = 0; colour < 3; colour++) {
        int sum = 0;
        for (int i = 0; i < PATCH_PIXELS; i++) {
            sum += patch->pixels[i][colour];
        }
        const float mean = (float)sum / PATCH_PIXELS;
        for (int level = 0; level <= UINT8_MAX; level++) {
            const int scaled = (int)(mean + ((float)level - mean) * contrast + 0.5F);
            levels[colour][level] = (uint8_t)CLAMP(scaled, 0, UINT8_MAX);
        }
    }
    int16_t logarithms[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++) {
        logarithms[level] = (int16_t)(256 * log2f((float)(level + LUMA_OFFSET)) + 0.5F);
    }
    struct sample_grid blue = {.side = PATCH_SIDE}, red = {.side = PATCH_SIDE};
    planes->light.side = PATCH_SIDE;
    int sum = 0;
    for (int i = 0; i < PATCH_PIXELS; i++) {
        const uint8_t *pixel = patch->pixels[i];
        const int r = levels[0][pixel[0]], g = levels[1][pixel[1]], b = levels[2][pixel[2]];
        const int luma = (77 * r + 150 * g + 29 * b + 128) >> 8; // BT.601
        planes->light.samples[i] = logarithms[luma];
        blue.samples[i] = (int16_t)((128 * b - 43 * r - 85 * g) / (256 / CHROMA_PARTS));
        red.samples[i] = (int16_t)((128 * r - 107 * g - 21 * b) / (256 / CHROMA_PARTS));
        sum += luma;
    }
    halve(&planes->chroma[0], &blue);
    halve(&planes->chroma[1], &red);
    return (float)sum / PATCH_PIXELS;
}

struct slope {
    int x, y;
};

static struct slope slope_at(const struct sample_grid *grid, int x, int y)
{
    const int side = grid->side;
    const int16_t *at = grid->samples + y * side + x;

    // At the border, the sample itself stands in for its missing neighbour.
    const int left = MAX(x - 1, 0) - x;
    const int right = MIN(x + 1, side - 1) - x;
    const int up = MAX(y - 1, 0) - y;
    const int down = MIN(y + 1, side - 1) - y;
    return (struct slope){at[right] - at[left], at[down * side] - at[up * side]};
}

static float steepness(struct slope slope)
{
    return sqrtf((float)(slope.x * slope.x + slope.y * slope.y));
}

static float mean_steepness(const struct sample_grid *grid)
{
    float sum = 0;
    for (int i = 0; i < grid->side * grid->side; i++) {
        sum += steepness(slope_at(grid, i % grid->side, i / grid->side));
    }
    return sum / (float)(grid->side * grid->side);
}

// The nearest of the directions, which span half a turn.
static int direction_of(struct slope slope)
{
    // The tangents of the angles half-way between them, in 1024ths.
    const int x = abs(slope.x), y = 1024 * abs(slope.y);
    const int steps = (y > 204 * x) + (y > 684 * x) + (y > 1533 * x) + (y > 5148 * x);
    return (slope.x * slope.y < 0 ? DIRECTIONS - steps : steps) % DIRECTIONS;
}

// How much edge each cell has in each direction, and what share of its edges that is.
static void put_edges(int16_t **next, const struct sample_grid *light)
{
    enum { CELL_SIDE = PATCH_SIDE / CELLS_ACROSS, FAINT_CELL = 820 };
    float sums[CELLS][DIRECTIONS] = {0};
    for (int y = 0; y < PATCH_SIDE; y++) {
        for (int x = 0; x < PATCH_SIDE; x++) {
            const struct slope slope = slope_at(light, x, y);
            sums[y / CELL_SIDE * CELLS_ACROSS + x / CELL_SIDE][direction_of(slope)] +=
                steepness(slope);
        }
    }
    for (int cell = 0; cell < CELLS; cell++) {
        float cell_total = 0;
        for (int i = 0; i < DIRECTIONS; i++) {
            cell_total += sums[cell][i];
        }
        for (int i = 0; i < DIRECTIONS; i++) {
            put(next, EDGE_AMOUNT_WEIGHT * sqrtf(sums[cell][i]));
            put(next, EDGE_SHARE_WEIGHT * sqrtf(sums[cell][i] / (cell_total + FAINT_CELL)));
        }
    }
}

// The shares of the gradients that are under 8, 16 ... 256, and over that.
static void put_texture(int16_t **next, const struct sample_grid *light)
{
    int shares[STRENGTHS] = {0};
    for (int y = 0; y < light->side; y++) {
        for (int x = 0; x < light->side; x++) {
            const struct slope slope = slope_at(light, x, y);
            const unsigned square = slope.x * slope.x + slope.y * slope.y;
            const int doublings = (31 - __builtin_clz(square | 1)) / 2;
            shares[CLAMP(doublings - 2, 0, STRENGTHS - 1)] += centre_weight(x, y, light->side);
        }
    }
    for (int i = 0; i < STRENGTHS; i++) {
        put(next, TEXTURE_WEIGHT * sqrtf((float)shares[i] / total_centre_weight(light->side)));
    }
}

// Which twelfth of a turn.
static int hue_of(int blue, int red)
{
    const int x = blue * blue, y = red * red;
    const int steps = (3 * y > x) + (y > 3 * x);
    const int half = blue < 0 ? HUES / 2 - 1 - steps : steps;
    return red < 0 ? HUES - 1 - half : half;
}

static float saturation_at(const struct sample_grid chroma[2], int i)
{
    const int blue = chroma[0].samples[i], red = chroma[1].samples[i];
    return sqrtf((float)(blue * blue + red * red)) / CHROMA_PARTS;
}

static void put_hues(int16_t **next, const struct sample_grid chroma[2])
{
    enum { NOISE = 4 }; // in grey levels
    float sums[HUES] = {0};
    for (int i = 0; i < HALF_SIDE * HALF_SIDE; i++) {
        const float excess = saturation_at(chroma, i) - NOISE;
        sums[hue_of(chroma[0].samples[i], chroma[1].samples[i])] +=
            MAX(excess, 0) * (float)centre_weight(i % HALF_SIDE, i / HALF_SIDE, HALF_SIDE);
    }
    for (int i = 0; i < HUES; i++) {
        put(next, HUE_WEIGHT * sqrtf(sums[i] / total_centre_weight(HALF_SIDE)));
    }
}

// Each cell's mean, which also goes into `means` as it is.
static void put_cells(int16_t **next, struct sample_grid *grid, float factor, int16_t means[CELLS])
{
    while (grid->side > CELLS_ACROSS) {
        halve(grid, grid);
    }
    for (int cell = 0; cell < CELLS; cell++) {
        means[cell] = grid->samples[cell];
        put(next, factor * signed_root(grid->samples[cell]));
    }
}

void features_find(struct features *features, const struct zone_patch *patch, float contrast)
{
    struct planes planes;
    *features = (struct features){.luma = make_planes(&planes, patch, contrast)};
    struct sample_grid *light = &planes.light, *chroma = planes.chroma;
    for (int i = 0; i < HALF_SIDE * HALF_SIDE; i++) {
        features->saturation += saturation_at(chroma, i) / (HALF_SIDE * HALF_SIDE);
    }
    // Only these three follow the light itself. They tell apart zones that are all one colour.
    int16_t *next = features->values;
    put(&next, (mean_of(light) - MIDDLE_LIGHT) / 4);
    put(&next, mean_of(&chroma[0]) / 2);
    put(&next, mean_of(&chroma[1]) / 2);
    subtract_median(light);
    subtract_median(&chroma[0]);
    subtract_median(&chroma[1]);

    features->gradients[0] = mean_steepness(light);
    put_edges(&next, light);
    for (; light->side > CELLS_ACROSS; halve(light, light)) {
        put_texture(&next, light);
    }
    features->gradients[1] = mean_steepness(light);
    put_cells(&next, light, LIGHT_CELL_WEIGHT, features->cells.planes[0]);
    put_hues(&next, chroma);
    put_cells(&next, &chroma[0], CHROMA_CELL_WEIGHT, features->cells.planes[1]);
    put_cells(&next, &chroma[1], CHROMA_CELL_WEIGHT, features->cells.planes[2]);
}
