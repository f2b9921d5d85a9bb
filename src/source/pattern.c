// A frame depends on its number and its size alone, and is the same on every machine.
#include "source/pattern.h"

#include "base/arena.h"
#include "base/clock.h"
#include "source/driver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 4, // each disc keeps to a cell of its own, so that none touches another
    ROWS = PATTERN_DISCS / COLUMNS,
    TILES_ACROSS = 9,
    TILES_DOWN = 7,
    DISC_LEVEL = 215,
    NOISE_OFFSETS = 4096,
};

typedef uint8_t bytes16 __attribute__((vector_size(16), aligned(1), may_alias));

struct pattern {
    struct source source;
    struct arena arena;
    uint8_t *floor; // one row of pixels for each row of tiles
    uint8_t *noise; // each row of a frame takes a random stretch of it
    uint64_t next;
    double start; // when frame 0 was due
    bool announced;
};

// The finaliser of SplitMix64.
static uint32_t hash(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return (uint32_t)(value >> 32);
}

static bool pattern_open(struct source *source, struct error *error)
{
    struct pattern *pattern = (struct pattern *)source;
    const struct source_settings *settings = source->request.settings;
    const int width = settings->width ? settings->width : PATTERN_WIDTH;
    const int height = settings->height ? settings->height : PATTERN_HEIGHT;
    pattern->floor = arena_alloc(&pattern->arena, (size_t)width * TILES_DOWN);
    pattern->noise = arena_alloc(&pattern->arena, width + NOISE_OFFSETS);
    if (pattern->arena.failed) {
        return error_set(error, EX_OSERR, "out of memory");
    }
    for (int row = 0; row < TILES_DOWN; row++) {
        for (int x = 0; x < width; x++) {
            const int column = x * TILES_ACROSS / width;
            const int shade = (int)(hash(1 + row * TILES_ACROSS + column) % 8);
            pattern->floor[row * width + x] = 50 + 40 * x / width + (row + column) % 2 * 16 + shade;
        }
    }
    for (int i = 0; i < width + NOISE_OFFSETS; i++) {
        // Binomial, with a standard deviation of two grey levels.
        pattern->noise[i] = __builtin_popcount(hash(i + 1) & 0xffff);
    }
    source->info.layout = layout_grey(width, height);
    if (!source->request.realtime && !settings->loop) {
        source->info.frames = PATTERN_FRAMES;
    }
    source->info.bytes = pattern->arena.bytes;
    snprintf(source->info.format, sizeof source->info.format, "GREY");
    return true;
}

static const uint8_t *noise_row(const struct pattern *pattern, int y)
{
    return pattern->noise + hash(pattern->next * FRAME_MAX_SIDE + y + 1) % NOISE_OFFSETS;
}

static void draw_floor(const struct pattern *pattern, uint8_t *pixels)
{
    const int width = pattern->source.info.layout.width;
    const int height = pattern->source.info.layout.height;
    for (int y = 0; y < height; y++) {
        const uint8_t *floor = pattern->floor + y * TILES_DOWN / height * width;
        const uint8_t *noise = noise_row(pattern, y);
        uint8_t *row = pixels + (size_t)y * width;
        for (int x = 0; x < width; x += (int)sizeof(bytes16)) {
            const int at = MIN(x, width - (int)sizeof(bytes16));
            *(bytes16 *)(row + at) =
                *(const bytes16 *)(floor + at) + *(const bytes16 *)(noise + at);
        }
    }
}

// Goes from -reach to reach and back in `period` steps.
static int triangle_wave(uint64_t step, int period, int reach)
{
    return abs(4 * reach * (int)(step % period) / period - 2 * reach) - reach;
}

static void draw_disc(const struct pattern *pattern, int disc, uint8_t *pixels)
{
    const int width = pattern->source.info.layout.width;
    const int cell_width = width / COLUMNS;
    const int cell_height = pattern->source.info.layout.height / ROWS;
    const int cell = MIN(cell_width, cell_height);
    const int radius = MIN(cell, 128) * (4 + disc % 3) / 48;
    const uint64_t step = pattern->next + 37 * disc;
    const int centre_x =
        disc % COLUMNS * cell_width + cell_width / 2 + triangle_wave(step, 90 + 7 * disc, cell / 5);
    const int centre_y = disc / COLUMNS * cell_height + cell_height / 2 +
                         triangle_wave(step, 170 - 5 * disc, cell / 5);
    for (int dy = -radius; dy <= radius; dy++) {
        const int y = centre_y + dy;
        const int half = (int)sqrt(radius * (radius + 1) - dy * dy);
        const uint8_t *noise = noise_row(pattern, y);
        for (int x = centre_x - half; x <= centre_x + half; x++) {
            pixels[(size_t)y * width + x] = DISC_LEVEL + noise[x];
        }
    }
}

// Waits until the next frame is due, and passes over those that are overdue.
static bool await_frame(struct pattern *pattern, double deadline)
{
    struct source *source = &pattern->source;
    if (!source->delivered) {
        pattern->start = clock_monotonic();
    }
    if (!source_sleep(source, pattern->start + (double)pattern->next / source->info.fps,
                      deadline)) {
        return false;
    }
    const uint64_t newest = (uint64_t)((clock_monotonic() - pattern->start) * source->info.fps);
    if (source->delivered && newest > pattern->next) {
        source->dropped += newest - pattern->next;
        pattern->next = newest;
    }
    return true;
}

static enum source_status pattern_read(struct source *source, uint8_t *staging, double deadline,
                                       struct frame *frame, struct error *error)
{
    (void)error;
    struct pattern *pattern = (struct pattern *)source;
    if (!pattern->announced) {
        pattern->announced = true;
        return SOURCE_LAYOUT;
    }
    if (source->info.frames > 0 && pattern->next == source->info.frames) {
        return SOURCE_END;
    }
    if (source->request.realtime && !await_frame(pattern, deadline)) {
        return SOURCE_WAITING;
    }
    draw_floor(pattern, staging);
    for (int disc = 0; disc < PATTERN_DISCS; disc++) {
        draw_disc(pattern, disc, staging);
    }
    const struct frame_timing timing = frame_timing_make(pattern->next++, source->info.fps);
    frame->time = frame_clock_place(&source->clock, &timing);
    return SOURCE_FRAME;
}

static void pattern_close(struct source *source)
{
    arena_free(&((struct pattern *)source)->arena);
}

const struct source_driver pattern_driver = {
    .size = sizeof(struct pattern),
    .open = pattern_open,
    .read = pattern_read,
    .close = pattern_close,
};
