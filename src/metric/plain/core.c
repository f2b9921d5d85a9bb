#include "metric/plain/core.h"

#include "model/taps.h"

#include <math.h>
#include <stdlib.h>

enum {
    STEPS_PER_LEVEL = 64,                    // fixed-point steps in one grey level
    FINE_STEPS_PER_LEVEL = 128,              // the same, in the result of a pass
    WHITE = UINT8_MAX * STEPS_PER_LEVEL / 2, // black is its negative
};

struct fixed_plane {
    int width, height;
    int16_t *values;
};

static struct fixed_plane new_grid(struct arena *arena, int width, int height)
{
    const struct fixed_plane grid = {width, height,
                                     arena_alloc(arena, sizeof(int16_t) * width * height)};
    if (!grid.values) {
        abort();
    }
    return grid;
}

static int at(struct fixed_plane grid, int x, int y)
{
    return grid.values[CLAMP(y, 0, grid.height - 1) * grid.width + CLAMP(x, 0, grid.width - 1)];
}

static struct fixed_plane to_fixed(struct arena *arena, struct plain_plane plane)
{
    const struct fixed_plane grid = new_grid(arena, plane.width, plane.height);
    for (int i = 0; i < plane.width * plane.height; i++) {
        grid.values[i] = (int16_t)(STEPS_PER_LEVEL * plane.pixels[i] - WHITE);
    }
    return grid;
}

// The result is fine.
static struct fixed_plane pass(struct arena *arena, struct fixed_plane in,
                               const struct paired_taps *taps, int dx, int dy)
{
    const struct fixed_plane out = new_grid(arena, in.width, in.height);
    for (int y = 0; y < in.height; y++) {
        for (int x = 0; x < in.width; x++) {
            int sum = 0;
            for (int k = 0; k <= taps->radius; k++) {
                const int pair = at(in, x + k * dx, y + k * dy) + at(in, x - k * dx, y - k * dy);
                sum += (pair * taps->values[k] + TAPS_FIXED_ONE / 2) >> 15;
            }
            out.values[y * in.width + x] = (int16_t)sum;
        }
    }
    return out;
}

enum rounding { DOWNWARDS, UPWARDS };

static struct fixed_plane to_coarse(struct arena *arena, struct fixed_plane fine,
                                    enum rounding rounding)
{
    const struct fixed_plane out = new_grid(arena, fine.width, fine.height);
    for (int i = 0; i < fine.width * fine.height; i++) {
        out.values[i] = (int16_t)((fine.values[i] + (rounding == UPWARDS)) >> 1);
    }
    return out;
}

// The result is fine.
static struct fixed_plane blur(struct arena *arena, struct fixed_plane in,
                               const struct paired_taps *taps)
{
    return pass(arena, to_coarse(arena, pass(arena, in, taps, 0, 1), DOWNWARDS), taps, 1, 0);
}

// The result is fine.
static struct fixed_plane subtract(struct arena *arena, struct fixed_plane fine,
                                   struct fixed_plane coarse)
{
    const struct fixed_plane out = new_grid(arena, fine.width, fine.height);
    for (int i = 0; i < fine.width * fine.height; i++) {
        out.values[i] = (int16_t)(fine.values[i] - 2 * coarse.values[i]);
    }
    return out;
}

static struct fixed_plane halve(struct arena *arena, struct fixed_plane in)
{
    const struct fixed_plane out = new_grid(arena, (in.width + 1) / 2, (in.height + 1) / 2);
    for (int i = 0; i < out.width * out.height; i++) {
        out.values[i] = (int16_t)at(in, i % out.width * 2, i / out.width * 2);
    }
    return out;
}

static double block_bits(struct plain_plane plane, int left, int top, int columns, int rows)
{
    int histogram[256] = {0};
    for (int i = 0; i < columns * rows; i++) {
        histogram[plane.pixels[(top + i / columns) * plane.width + left + i % columns]]++;
    }
    double bits = 0;
    for (int value = 0; value < 256; value++) {
        if (histogram[value]) {
            bits -= histogram[value] * log2((double)histogram[value] / (columns * rows));
        }
    }
    return bits;
}

double plain_entropy(struct plain_plane plane, int block, const bool *inside)
{
    double bits = 0;
    double pixels = 0;
    for (int top = 0; top < plane.height; top += block) {
        for (int left = 0; left < plane.width; left += block) {
            const int columns = MIN(block, plane.width - left);
            const int rows = MIN(block, plane.height - top);
            if (!inside || inside[(top + rows / 2) * plane.width + left + columns / 2]) {
                bits += block_bits(plane, left, top, columns, rows);
                pixels += columns * rows;
            }
        }
    }
    return pixels > 0 ? bits / pixels : NAN;
}

void plain_edges(struct plain_plane plane, const struct edges_settings *settings, uint8_t *map)
{
    struct arena arena = {0};
    const struct paired_taps taps = taps_gauss_paired(settings->sigma, settings->kernel_size);
    const struct fixed_plane once =
        to_coarse(&arena, blur(&arena, to_fixed(&arena, plane), &taps), UPWARDS);
    const struct fixed_plane difference = subtract(&arena, blur(&arena, once, &taps), once);
    const double threshold = settings->threshold * UINT8_MAX * FINE_STEPS_PER_LEVEL;
    for (int i = 0; i < plane.width * plane.height; i++) {
        bool below = false;
        bool above = false;
        for (int k = 0; k < 9; k++) {
            if (k == 4) {
                continue; // the pixel itself
            }
            const int value =
                at(difference, i % plane.width + k % 3 - 1, i / plane.width + k / 3 - 1);
            if (value < -threshold) {
                below = true;
            }
            if (value > threshold) {
                above = true;
            }
        }
        map[i] = below && above ? 255 : 0;
    }
    arena_free(&arena);
}

static bool is_extreme(const struct fixed_plane *layer, int x, int y, int sign)
{
    if (x == 0 || y == 0 || x == layer->width - 1 || y == layer->height - 1) {
        return false;
    }
    const int value = sign * at(*layer, x, y);
    for (int v = y - 1; v <= y + 1; v++) {
        for (int u = x - 1; u <= x + 1; u++) {
            const bool earlier = v < y || (v == y && u < x);
            if (sign * at(*layer, u, v) + earlier > value ||
                sign * at(layer[-1], 2 * u, 2 * v) >= value ||
                sign * at(layer[1], u >> 1, v >> 1) >= value) {
                return false;
            }
        }
    }
    return true;
}

int plain_blobs(struct plain_plane plane, const struct blobs_settings *settings,
                struct point *points)
{
    struct arena arena = {0};
    struct fixed_plane layers[16] = {0};
    struct fixed_plane level = to_fixed(&arena, plane);
    const struct paired_taps taps = taps_gauss_paired(settings->sigma, settings->kernel_size);
    for (int i = 0; i < settings->scales + 2; i++) {
        const struct fixed_plane fine = blur(&arena, level, &taps);
        const struct fixed_plane coarse = to_coarse(&arena, fine, UPWARDS);
        if (i == 0) {
            // The kernels do not store this layer, but work it out from the next level.
            for (int k = 0; k < fine.width * fine.height; k++) {
                fine.values[k] = (int16_t)(2 * coarse.values[k]);
            }
        }
        layers[i] = subtract(&arena, fine, level);
        level = halve(&arena, coarse);
    }
    int count = 0;
    for (int scale = 1; scale <= settings->scales; scale++) {
        const struct fixed_plane *layer = &layers[scale];
        for (int i = 0; i < layer->width * layer->height; i++) {
            const int x = i % layer->width;
            const int y = i / layer->width;
            const int sign = layer->values[i] > 0 ? 1 : -1;
            if (abs(layer->values[i]) > settings->threshold * UINT8_MAX * FINE_STEPS_PER_LEVEL &&
                is_extreme(layer, x, y, sign)) {
                points[count++] = (struct point){.x = (float)(x << scale),
                                                 .y = (float)(y << scale),
                                                 .scale = scale,
                                                 .polarity = -sign};
            }
        }
    }
    arena_free(&arena);
    return count;
}
