#include "analyzer/tracks/evidence.h"

#include <math.h>
#include <stdlib.h>

// A step is taken between a pixel outside the outline and one inside it, past its blur. Larger
// things are nearer and faster, and so more blurred: the depth is a part of their side.
enum { STEP_OUTSIDE = 2, SIDE_PER_DEPTH = 12, MOST_DEPTH = 6 };

enum {
    // Probes are this far apart, or more in a large component, and differ from the background by
    // more than this.
    PROBE_SPACING = 4,
    PROBE_CHANGE = 24,
    // Each looks so many steps of so many pixels in every direction, for a level this near its own.
    SEARCH_STEPS = 2,
    SEARCH_STEP = 6,
    SAME_LEVEL = 20,
    RESTLESS_MARGIN = 8,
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
            evidence->swaying += is_swaying(motion, x, y);
        }
    }
}
