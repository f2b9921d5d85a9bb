// Decides when a target has crossed a line.
#pragma once

#include "analyzer/tracks/target.h"

enum direction { NO_CROSSING = -1, DIRECTION_IN, DIRECTION_OUT, DIRECTION_COUNT };

// The lines, on a reduced picture of some size.
struct line_map {
    const struct line_list *lines;
    int width, height;
};

// A stretch of a line, in pixels from its start.
struct line_span {
    float low, high;
};

// Call it each time that a target is seen. Gives for each line the direction in which the target
// has now crossed it, or NO_CROSSING.
void crossing_follow(struct target *target, const struct line_map *map,
                     enum direction crossed[MAX_LINES]);
// The stretch of a line that a target is level with.
struct line_span crossing_span(const struct target *target, const struct line_map *map, int line);
// For a target that goes on from another: it has parted from a group, or set off after a long wait.
// If it is already over a line that the other had yet to cross, that crossing is its own.
void crossing_take_over(struct target *target, const struct target *earlier,
                        const struct line_map *map);
// Makes a target forget its sides of the lines that are new or have moved.
void crossing_change_lines(struct target *target, const struct line_list *before,
                           const struct line_list *after);
