#include "analyzer/tracks/shade.h"

#include <stdlib.h>

// An edge is a step in the background between neighbours on a grid, of so many levels and this part
// of its level. Where the margin is wider than that step, the edge may not be where it was.
enum {
    SHADE_GRID = 3,      // pixels
    LEAST_STEP = 12,     // grey levels
    LEVELS_PER_STEP = 8, // the least step grows by one for each so many grey levels
};

// The range of a shadow's brightness, as a share of the background's. No pattern shows through a
// darker one, and a lighter one is only a soft shadow.
static const float DARKEST_SHADE = 0.2F;
static const float LIGHTEST_SHADE = 0.78F;
// An edge shows if its step is dimmed like its level, to within this much.
static const float STEP_ERROR = 0.4F;
// A generous estimate of the share of an object's own edges that match by chance.
static const float CHANCE_SHARE = 0.5F;
// A shadow needs LEAST_SHOWN more matching edges than chance gives, each seen for a second. The
// counts decay with a time constant of SHADE_MEMORY seconds.
static const float LEAST_SHOWN = 2;
static const float SHADE_MEMORY = 30;
// Shifting leaves match too, but their count rises steadily with brightness. Shadows make a peak: a
// bin that is PEAK_RATIO times as high as the one PEAK_WIDTH bins lighter.
static const float PEAK_RATIO = 1.5F;
enum { PEAK_WIDTH = 3 };

static void add_edge(struct shade *shade, const struct motion *motion, int at, int next,
                     float seconds)
{
    const int usual = motion->background[at], step = motion->background[next] - usual;
    if (abs(step) < LEAST_STEP + usual / LEVELS_PER_STEP + motion->margins[at] ||
        motion->picture[next] >= LIGHTEST_SHADE * motion->background[next]) {
        return;
    }
    const float ratio = (float)motion->picture[at] / usual;
    const int error = motion->picture[next] - motion->picture[at] - (int)(ratio * step);
    const int bin = (int)(ratio * SHADE_BINS);
    shade->edges[bin] += seconds;
    if (abs(error) < STEP_ERROR * ratio * abs(step)) {
        shade->shown[bin] += seconds;
    }
}

static void add_edges(struct shade *shade, const struct motion *motion, float seconds)
{
    for (int y = 0; y < motion->height - SHADE_GRID; y += SHADE_GRID) {
        for (int x = 0; x < motion->width - SHADE_GRID; x += SHADE_GRID) {
            const int at = y * motion->stride + x;
            const float now = motion->picture[at], usual = motion->background[at];
            if (now < LIGHTEST_SHADE * usual && now > DARKEST_SHADE * usual) {
                add_edge(shade, motion, at, at + SHADE_GRID, seconds);
                add_edge(shade, motion, at, at + SHADE_GRID * motion->stride, seconds);
            }
        }
    }
}

int shade_learn(struct shade *shade, const struct motion *motion, float seconds)
{
    if (seconds > 0) {
        add_edges(shade, motion, seconds);
    }
    float excess[SHADE_BINS];
    for (int i = 0; i < SHADE_BINS; i++) {
        shade->edges[i] *= 1 - seconds / SHADE_MEMORY;
        shade->shown[i] *= 1 - seconds / SHADE_MEMORY;
        excess[i] = shade->shown[i] - CHANCE_SHARE * shade->edges[i];
    }
    int found = 0;
    float most = LEAST_SHOWN;
    for (int i = 1; i + PEAK_WIDTH < LIGHTEST_SHADE * SHADE_BINS; i++) {
        const float around = excess[i] + (excess[i - 1] + excess[i + 1]) / 2;
        if (around > most && shade->shown[i] > PEAK_RATIO * shade->shown[i + PEAK_WIDTH]) {
            most = around;
            found = (2 * i + 1) * 128 / SHADE_BINS;
        }
    }
    return found;
}
