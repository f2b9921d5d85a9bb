#include "analyzer/tracks/evidence.h"

#include <math.h>
#include <stdlib.h>

// An outline's strength is the difference between a pixel outside it and one far enough inside to
// be past its blur. Larger objects are nearer and faster, and so more blurred, so that depth grows
// with the object's side.
enum {
    STEP_OUTSIDE = 2,    // pixels
    SIDE_PER_DEPTH = 12, // pixels of side for each pixel of depth
    MOST_DEPTH = 6,      // pixels
};

enum {
    // Probes are sample pixels that test whether a change is only swaying background.
    PROBE_SPACING = 4, // pixels, and more in a large component
    PROBE_CHANGE = 24, // grey levels by which a probe must differ from the background
    // Each probe searches the restless background around it for a level close to its own.
    SEARCH_STEPS = 2,    // in each direction
    SEARCH_STEP = 6,     // pixels
    SAME_LEVEL = 20,     // grey levels
    RESTLESS_MARGIN = 8, // grey levels
};

// (x, y) is set, and the outline may lie between it and (x + dx, y + dy).
static inline void add_step(struct evidence *evidence, const struct motion *motion, int x, int y,
                            int dx, int dy, int depth)
{
    const int outer_x = x + STEP_OUTSIDE * dx, outer_y = y + STEP_OUTSIDE * dy;
    const int inner_x = x - depth * dx, inner_y = y - depth * dy;
    if (MIN(outer_x, inner_x) < 0 || MAX(outer_x, inner_x) >= motion->width ||
        MIN(outer_y, inner_y) < 0 || MAX(outer_y, inner_y) >= motion->height ||
        motion->mask[(y + dy) * motion->stride + x + dx]) {
        return;
    }
    const int outer = outer_y * motion->stride + outer_x;
    const int inner = inner_y * motion->stride + inner_x;
    const int picture = motion->picture[inner] - motion->picture[outer];
    const int background = motion->background[inner] - motion->background[outer];
    evidence->steps++;
    evidence->picture += abs(picture);
    evidence->background += abs(background);
    evidence->difference += abs(picture - background);
    evidence->margins += motion->margins[outer];
}

static bool is_swaying(const struct motion *motion, int x, int y)
{
    const int level = motion->picture[y * motion->stride + x];
    for (int j = -SEARCH_STEPS; j <= SEARCH_STEPS; j++) {
        const int row = CLAMP(y + j * SEARCH_STEP, 0, motion->height - 1);
        for (int i = -SEARCH_STEPS; i <= SEARCH_STEPS; i++) {
            const int at = row * motion->stride + CLAMP(x + i * SEARCH_STEP, 0, motion->width - 1);
            if (motion->margins[at] >= RESTLESS_MARGIN &&
                abs(motion->background[at] - level) <= SAME_LEVEL) {
                return true;
            }
        }
    }
    return false;
}

void evidence_add_run(struct evidence *evidence, const struct motion *motion, int y, int left,
                      int right, int area)
{
    const int depth = CLAMP((int)sqrtf(area) / SIDE_PER_DEPTH, 1, MOST_DEPTH);
    add_step(evidence, motion, left, y, -1, 0, depth);
    add_step(evidence, motion, right - 1, y, 1, 0, depth);
    for (int x = left; x < right; x++) {
        add_step(evidence, motion, x, y, 0, -1, depth);
        add_step(evidence, motion, x, y, 0, 1, depth);
    }
    const int spacing = PROBE_SPACING * depth;
    for (int x = left + y % spacing; x < right; x += spacing) {
        const int at = y * motion->stride + x;
        if (abs(motion->picture[at] - motion->background[at]) > PROBE_CHANGE) {
            evidence->probes++;
            if (is_swaying(motion, x, y)) {
                evidence->swaying++;
            }
        }
    }
}
