// The blob pyramid's layout, for the host and the kernels alike.
#pragma once

enum {
    PYRAMID_START = 64, // the search reads one sample before the first row
    MARKS_PER_WORD = 16,
    SEARCH_COLUMNS = 8, // that a work-item of the tile kernel searches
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

// The work-items of the tile kernel that search a level, if each takes so many rows.
static inline unsigned search_jobs(struct level level, unsigned rows)
{
    return ((unsigned)level.width + SEARCH_COLUMNS - 1) / SEARCH_COLUMNS *
           ((level.height + rows - 1) / rows);
}

static inline struct level level_at(int number, int width, int height)
{
    struct level level = {width, height, 0, PYRAMID_START};
    for (int i = 0; i < number; i++) {
        level = next_level(level);
    }
    return level;
}
