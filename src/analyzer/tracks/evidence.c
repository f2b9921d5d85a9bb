#include "analyzer/tracks/evidence.h"

#include "analyzer/tracks/tuning.h"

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
    SAMPLE_SPACING = 4, // pixels along a row, unless that would give more than MOST_SAMPLES
    MOST_SAMPLES = 100,
    // Probes are the samples that test whether a change is only swaying background.
    PROBE_CHANGE = 24, // grey levels by which a probe must differ from the background
    // Each probe searches the restless background around it for a level close to its own.
    SEARCH_STEPS = 2,    // in each direction
    SEARCH_STEP = 6,     // pixels
    SAME_LEVEL = 20,     // grey levels
    RESTLESS_MARGIN = 8, // grey levels
};

// How the steps at one component's outline are taken.
struct step_probe {
    int depth;     // pixels
    int soft_step; // grey levels
};

// (x, y) is set, and the outline may lie between it and (x + dx, y + dy).
static inline void add_step(struct evidence *evidence, const struct motion *motion, int x, int y,
                            int dx, int dy, const struct step_probe *probe)
{
    const int outer_x = x + STEP_OUTSIDE * dx, outer_y = y + STEP_OUTSIDE * dy;
    const int inner_x = x - probe->depth * dx, inner_y = y - probe->depth * dy;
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
    evidence->soft += abs(picture - background) < probe->soft_step;
    evidence->restless += motion->margins[outer] >= RESTLESS_OUTSIDE;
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

static void add_outline(struct evidence *evidence, const struct motion *motion,
                        struct pixel_run run, const struct step_probe *probe)
{
    add_step(evidence, motion, run.left, run.y, -1, 0, probe);
    add_step(evidence, motion, run.right - 1, run.y, 1, 0, probe);
    // The mask has a border of rows, so there is one above and one below.
    const uint8_t *above = motion->mask + (run.y - 1) * motion->stride;
    const uint8_t *below = motion->mask + (run.y + 1) * motion->stride;
    for (int x = run.left; x < run.right; x++) {
        if (!above[x]) {
            add_step(evidence, motion, x, run.y, 0, -1, probe);
        }
        if (!below[x]) {
            add_step(evidence, motion, x, run.y, 0, 1, probe);
        }
    }
}

// Takes each `spacing`th pixel, after skipping some. Returns how many to skip in the next run.
static int add_samples(struct evidence *evidence, const struct motion *motion, struct pixel_run run,
                       int skipped, int spacing)
{
    int x = run.left + skipped;
    for (; x < run.right; x += spacing) {
        const int at = run.y * motion->stride + x;
        const int excess = motion->picture[at] - motion->background[at];
        evidence->samples++;
        evidence->brighter += excess > 0;
        evidence->excess += excess;
        if (abs(excess) > PROBE_CHANGE) {
            evidence->probes++;
            evidence->swaying += is_swaying(motion, x, run.y);
        }
    }
    return x - run.right;
}

struct evidence evidence_gather(const struct motion *motion, const struct pixel_run *runs,
                                int run_count, int area)
{
    const int spacing = MAX(area / MOST_SAMPLES, SAMPLE_SPACING);
    struct evidence evidence = {0};
    int skipped = 0;
    // The samples come first, since they say what a soft step is.
    for (int i = 0; i < run_count; i++) {
        skipped = add_samples(&evidence, motion, runs[i], skipped, spacing);
    }
    const float mean_change = (float)abs(evidence.excess) / (float)MAX(evidence.samples, 1);
    const struct step_probe probe = {
        .depth = CLAMP((int)sqrtf(area) / SIDE_PER_DEPTH, 1, MOST_DEPTH),
        .soft_step = (int)ceilf(MIN(SOFT_STEP * mean_change, STEEPEST_SOFT_STEP)),
    };
    for (int i = 0; i < run_count; i++) {
        add_outline(&evidence, motion, runs[i], &probe);
    }
    return evidence;
}
