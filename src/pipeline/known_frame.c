#include "pipeline/known_frame.h"

#include "base/util.h"

#include <pthread.h>
#include <string.h>

enum {
    // One tile is repeated. Its sides are primes, so that no two work-groups see the same pixels.
    TILE_WIDTH = 277,
    TILE_HEIGHT = 211,
    SHAPES = 120,
    LARGEST_RADIUS = 48, // pixels
    NOISE = 3,           // levels, either way
    DRIFT = 5,           // pixels a frame
    MOST_TINT = 16,      // levels
};

static uint8_t tile[TILE_HEIGHT][TILE_WIDTH];

// In low..high, from Marsaglia's xorshift32.
static int random_in(uint32_t *state, int low, int high)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return low + (int)(*state % (uint32_t)(high - low + 1));
}

// It wraps around the tile's edges. Some are pure black or white, where arithmetic overflows.
static void draw_shape(uint32_t *random, int radius, bool round)
{
    const int centre_x = TILE_WIDTH + random_in(random, 0, TILE_WIDTH - 1);
    const int centre_y = TILE_HEIGHT + random_in(random, 0, TILE_HEIGHT - 1);
    const int level = random_in(random, -40, UINT8_MAX + 40);
    for (int dy = -radius; dy <= radius; dy++) {
        uint8_t *row = tile[(centre_y + dy) % TILE_HEIGHT];
        for (int dx = -radius; dx <= radius; dx++) {
            if (!round || dx * dx + dy * dy <= radius * radius) {
                row[(centre_x + dx) % TILE_WIDTH] = CLAMP(level, 0, UINT8_MAX);
            }
        }
    }
}

static void draw_tile(void)
{
    uint32_t random = 1;
    memset(tile, UINT8_MAX / 2, sizeof tile);
    for (int i = 0; i < SHAPES; i++) {
        draw_shape(&random, 2 + LARGEST_RADIUS * 4 / (i + 4), i % 3 != 0);
    }
    // A third stays flat, which takes other paths through some kernels.
    for (int y = 0; y < TILE_HEIGHT * 2 / 3; y++) {
        for (int x = 0; x < TILE_WIDTH; x++) {
            const int level = tile[y][x] + random_in(&random, -NOISE, NOISE);
            tile[y][x] = CLAMP(level, 0, UINT8_MAX);
        }
    }
}

static void copy_row(int left, int y, int width, uint8_t *row)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, draw_tile);
    for (int x = 0; x < width;) {
        const int start = (left + x) % TILE_WIDTH;
        const int length = MIN(TILE_WIDTH - start, width - x);
        memcpy(row + x, &tile[y % TILE_HEIGHT][start], length);
        x += length;
    }
}

// Two levels more of red and one less of green change the luma by 0.011, so a tint of MOST_TINT
// leaves it as it was once it is rounded.
static void tint_row(int component, int y, int width, uint8_t *row)
{
    static const int weights[] = {2, -1, 0};
    const int tint = y % (2 * MOST_TINT + 1) - MOST_TINT;
    for (int x = 0; x < width; x++) {
        if (row[x] >= 2 * MOST_TINT && row[x] <= UINT8_MAX - 2 * MOST_TINT) {
            row[x] = (uint8_t)(row[x] + weights[component] * tint);
        }
    }
}

static void store_row(const struct layout *layout, const uint8_t *levels, int count, int step,
                      uint8_t *samples)
{
    const int white = layout->white;
    if (layout->sample == SAMPLE_F32) {
        for (int x = 0; x < count; x++) {
            const float sample = (float)levels[x] / UINT8_MAX;
            memcpy(samples + (size_t)x * step, &sample, sizeof sample);
        }
    } else if (layout->sample == SAMPLE_U16) {
        for (int x = 0; x < count; x++) {
            const uint16_t sample = levels[x] * white / UINT8_MAX;
            memcpy(samples + (size_t)x * step, &sample, sizeof sample);
        }
    } else if (white == UINT8_MAX && step == 1) {
        memcpy(samples, levels, count);
    } else {
        for (int x = 0; x < count; x++) {
            samples[(size_t)x * step] = (unsigned)(levels[x] * white) / UINT8_MAX;
        }
    }
}

static void draw_component(const struct layout *layout, int index, int number, uint8_t *data)
{
    const struct component *component = &layout->components[index];
    const int width = divide_up(layout->width, 1 << component->shift_x);
    const int height = divide_up(layout->height, 1 << component->shift_y);
    int left = number * DRIFT;
    if (layout->model == COLOUR_YUV) {
        left += index * TILE_WIDTH / 3; // chroma shows other shapes than luma
    }
    for (int y = 0; y < height; y++) {
        uint8_t levels[FRAME_MAX_SIDE];
        copy_row(left, y, width, levels);
        if (layout->model == COLOUR_RGB && !layout->limited) {
            tint_row(index, y, width, levels);
        }
        store_row(layout, levels, width, component->step,
                  data + component->offset + (size_t)y * component->stride);
    }
}

void known_frame_draw(const struct layout *layout, int number, uint8_t *data)
{
    const int components = layout->model == COLOUR_GREY ? 1 : 3;
    for (int i = 0; i < components; i++) {
        draw_component(layout, i, number, data);
    }
}

void known_frame_luma(const struct layout *layout, int y, uint8_t *row)
{
    enum { VIDEO_BLACK = 16, VIDEO_SPAN = 219 };
    copy_row(0, y, layout->width, row);
    if (!layout->limited) {
        return;
    }
    uint8_t expanded[UINT8_MAX + 1];
    for (int code = 0; code <= UINT8_MAX; code++) {
        const int above_black = CLAMP(code - VIDEO_BLACK, 0, VIDEO_SPAN);
        expanded[code] = (above_black * UINT8_MAX + VIDEO_SPAN / 2) / VIDEO_SPAN;
    }
    for (int x = 0; x < layout->width; x++) {
        row[x] = expanded[row[x]];
    }
}
