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

// A shadow leaves the same share of the light all over. Those shares are counted in bins.
enum {
    SHADE_BINS = 32,
    DARKEST_SHADE = 6,   // the first bin that may be a shadow's
    LIGHTEST_SHADE = 28, // and the last
    SHADE_SPREAD = 5,    // bins that one shadow fills
    PENUMBRA = 2,        // pixels inside the outline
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
    evidence->margins += motion->margins[outer];
}

// Only the outermost pixels of each row and column are on the outline. The rim of a hole says
// nothing, since a plain thing on plain ground is often marked only near its edges.
static void add_outline(struct evidence *evidence, const struct motion *motion,
                        const struct pixel_run *runs, int run_count, const struct step_probe *probe)
{
    int16_t bottoms[MOTION_MAX_SIDE] = {0}; // one past the last row so far, or 0
    for (int i = 0; i < run_count; i++) {
        const struct pixel_run run = runs[i];
        if (i == 0 || runs[i - 1].y != run.y) {
            add_step(evidence, motion, run.left, run.y, -1, 0, probe);
        }
        if (i == run_count - 1 || runs[i + 1].y != run.y) {
            add_step(evidence, motion, run.right - 1, run.y, 1, 0, probe);
        }
        for (int x = run.left; x < run.right; x++) {
            if (bottoms[x] == 0) {
                add_step(evidence, motion, x, run.y, 0, -1, probe);
            }
            bottoms[x] = (int16_t)(run.y + 1);
        }
    }
    for (int x = 0; x < motion->width; x++) {
        if (bottoms[x] > 0) {
            add_step(evidence, motion, x, bottoms[x] - 1, 0, 1, probe);
        }
    }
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

// The mask has a border, so this holds for any pixel.
static bool is_past_penumbra(const struct motion *motion, int at)
{
    const uint8_t *mask = motion->mask + at;
    const int rows = PENUMBRA * motion->stride;
    return mask[-PENUMBRA] && mask[PENUMBRA] && mask[-rows] && mask[rows];
}

static void add_sample(struct evidence *evidence, int shades[SHADE_BINS],
                       const struct motion *motion, int x, int y)
{
    const int at = y * motion->stride + x;
    const int excess = motion->picture[at] - motion->background[at];
    evidence->samples++;
    evidence->brighter += excess > 0;
    evidence->excess += excess;
    if (abs(excess) > PROBE_CHANGE) {
        evidence->probes++;
        evidence->swaying += is_swaying(motion, x, y);
    }
    if (is_past_penumbra(motion, at)) {
        evidence->inner++;
        if (excess < 0) {
            shades[SHADE_BINS * motion->picture[at] / motion->background[at]]++;
        }
    }
}

static int most_of_one_shade(const int shades[SHADE_BINS])
{
    int most = 0;
    for (int first = DARKEST_SHADE; first + SHADE_SPREAD - 1 <= LIGHTEST_SHADE; first++) {
        int count = 0;
        for (int bin = first; bin < first + SHADE_SPREAD; bin++) {
            count += shades[bin];
        }
        most = MAX(most, count);
    }
    return most;
}

// Takes each `spacing`th pixel, as if the runs were laid end to end.
static void add_samples(struct evidence *evidence, const struct motion *motion,
                        const struct pixel_run *runs, int run_count, int spacing)
{
    int shades[SHADE_BINS] = {0};
    int skipped = 0;
    for (const struct pixel_run *run = runs; run < runs + run_count; run++) {
        int x = run->left + skipped;
        for (; x < run->right; x += spacing) {
            add_sample(evidence, shades, motion, x, run->y);
        }
        skipped = x - run->right;
    }
    evidence->shaded = most_of_one_shade(shades);
}

struct evidence evidence_gather(const struct motion *motion, const struct pixel_run *runs,
                                int run_count, int area)
{
    struct evidence evidence = {0};
    // The samples come first, since they say what a soft step is.
    add_samples(&evidence, motion, runs, run_count, MAX(area / MOST_SAMPLES, SAMPLE_SPACING));
    const float mean_change = (float)abs(evidence.excess) / (float)MAX(evidence.samples, 1);
    const struct step_probe probe = {
        .depth = CLAMP((int)sqrtf(area) / SIDE_PER_DEPTH, 1, MOST_DEPTH),
        .soft_step = (int)ceilf(MIN(SOFT_STEP * mean_change, STEEPEST_SOFT_STEP)),
    };
    add_outline(&evidence, motion, runs, run_count, &probe);
    return evidence;
}
