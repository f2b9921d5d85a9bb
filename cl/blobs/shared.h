// The blob pyramid's layout, for the host and the kernels alike.
#pragma once

enum {
    PYRAMID_START = 64, // the search reads one sample before the first row
    MARKS_PER_WORD = 16,
    TILE_WIDTH = 64, // in pixels of the level that is read
    TILE_HEIGHT = 32,
};

struct level {
    int width, height, stride, offset;
};

static inline struct level next_level(struct level level)
{
    const int width = (level.width + 1) / 2;
    const struct level next = {width, (level.height + 1) / 2, (width + 63) & ~63,
                               level.offset + level.stride * level.height};
    return next;
}

static inline struct level level_at(int number, int width, int height)
{
    struct level level = {width, height, 0, PYRAMID_START};
    for (int i = 0; i < number; i++) {
        level = next_level(level);
    }
    return level;
}
