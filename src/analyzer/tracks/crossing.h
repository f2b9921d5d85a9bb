// Decides when a track has crossed a line.
#pragma once

#include "analyzer/tracks/tracker.h"

enum direction { DIRECTION_IN, DIRECTION_OUT, DIRECTION_COUNT };

// By how much a mover's centre must pass a line, as shares of the picture's longer side.
#define NARROWEST_DEAD_BAND 0.01F
#define WIDEST_DEAD_BAND 0.03F

struct crossings {
    int counts[MAX_LINES][DIRECTION_COUNT];
    int total;
};

// Adds the crossings of the tracks that were seen in the tracker's last frame. The size is that of
// the plane in which they are tracked.
void crossings_count(struct crossings *crossings, struct tracker *tracker,
                     const struct line_list *lines, int width, int height);
// Makes the tracks forget their sides of the lines that are new or have moved.
void crossings_change_lines(struct tracker *tracker, const struct line_list *before,
                            const struct line_list *after);
