#include "analyzer/health/similarity.h"

#include "base/util.h"

#include <math.h>

// Slopes, in grey levels a cell.
static const float FAINT_SLOPE = 0.5F; // a reference's slope below this may be noise
static const float CLEAR_SLOPE = 1.5F; // one this steep has half the say of the steepest

// A slope with less than this share of its contrast is fading from sight. The share rises as the
// reference is softened, lest a veil pass for a blur.
static const float VEILED = 0.17F, VEILED_PER_PASS = 0.008F;
static const float CLEAR_DETAIL = 8; // a tile with this much has half the say of the richest
static const float WHITE = 248, BLACK = 6, CLIPPING_MARGIN = 20;
// Of the reference's detail, the least that must be in sight for a comparison to mean anything.
static const float LEAST_IN_SIGHT = 0.2F;

static float square(float value)
{
    return value * value;
}

static float steepness_squared(const struct gradients *view, int cell)
{
    return square(view->slope_x[cell]) + square(view->slope_y[cell]);
}

float similarity_texture(const struct gradients *view)
{
    int count = 0;
    for (int i = 0; i < SCENE_CELLS; i++) {
        count += fabsf(view->relief[i]) > 0.25F && steepness_squared(view, i) > 1;
    }
    return (float)count / SCENE_CELLS;
}

float similarity_remnant(const struct gradients *reference, const struct gradients *current)
{
    int clear = 1, same = 0;
    for (int i = 0; i < SCENE_CELLS; i++) {
        const float before = steepness_squared(reference, i);
        const float change = square(current->slope_x[i] - reference->slope_x[i]) +
                             square(current->slope_y[i] - reference->slope_y[i]);
        if (before > square(FAINT_SLOPE)) {
            clear++;
            same += change < before / 16 && fabsf(current->level[i] - reference->level[i]) < 10;
        }
    }
    return (float)same / (float)clear;
}

// What has become of the levels, where they are not clipped.
struct exposure {
    float gain, offset; // each by itself would explain it
};

static struct exposure find_exposure(const struct gradients *reference,
                                     const struct gradients *current)
{
    float before = 1, now = 1, count = 1;
    for (int i = 0; i < SCENE_CELLS; i += 7) {
        if (current->level[i] > BLACK && current->level[i] < WHITE) {
            before += reference->level[i];
            now += current->level[i];
            count++;
        }
    }
    return (struct exposure){now / before, (now - before) / count};
}

// Whether the exposure accounts for a cell's being white or black, and so for its lost detail.
static bool is_clipped(struct exposure exposure, float before, float now)
{
    if (now >= WHITE) {
        return fmaxf(before * exposure.gain, before + exposure.offset) >= WHITE - CLIPPING_MARGIN;
    }
    return now <= BLACK && before + exposure.offset <= BLACK + CLIPPING_MARGIN;
}

// The cosine between the reference's slope at a cell and the current one at its spot, or less if
// that one's square is below `faintest`.
static float agreement(const struct gradients *reference, int cell, const struct gradients *current,
                       struct grid_position spot, const struct warp *warp, float faintest)
{
    const float across = spot_read(spot, current->slope_x);
    const float down = spot_read(spot, current->slope_y);
    const float slope_x = warp->xx * across + warp->yx * down;
    const float slope_y = warp->xy * across + warp->yy * down;
    const float now = square(slope_x) + square(slope_y);
    const float product = slope_x * reference->slope_x[cell] + slope_y * reference->slope_y[cell];
    return product * sqrtf(now / steepness_squared(reference, cell)) / MAX(now, faintest);
}

float similarity_of(const struct gradients *reference, const struct gradients *current,
                    struct pose pose)
{
    const struct warp warp = pose_warp(pose, reference->aspect);
    const struct exposure exposure = find_exposure(reference, current);
    const float dimming = square(CLAMP(exposure.gain, 0.01F, 1));
    // Smoothing takes the noise down with the slopes.
    const float passes = (float)reference->passes;
    const float faint = square(FAINT_SLOPE) / passes, clear = square(CLEAR_SLOPE) / passes;
    const float veiled = square(VEILED + VEILED_PER_PASS * passes);

    float all = 0, in_sight = 0, agreed = 0;
    for (int y = 1; y < SCENE_ROWS - 1; y += 2) {
        for (int x = 1; x < SCENE_COLUMNS - 1; x += 2) {
            const int cell = y * SCENE_COLUMNS + x;
            const float before = steepness_squared(reference, cell);
            if (before < faint) {
                continue;
            }
            const float expected = before * dimming, weight = expected / (expected + clear);
            all += weight;
            struct grid_position spot;
            if (warp_cell(&warp, x, y, &spot) &&
                !is_clipped(exposure, reference->level[cell], current->level[spot.cell])) {
                in_sight += weight;
                agreed +=
                    weight * agreement(reference, cell, current, spot, &warp, veiled * expected);
            }
        }
    }
    return in_sight > LEAST_IN_SIGHT * all ? CLAMP(agreed / in_sight, 0, 1) : 0;
}

// A tile's opinion of the focus.
struct vote {
    float focus, weight;
};

// Of one tile's levels before and now.
struct level_moments {
    float mean_before, mean_now, variance_before, variance_now, covariance;
};

static struct level_moments tile_moments(const struct gradients *reference,
                                         const struct gradients *current, int tile)
{
    enum { SIDE = SCENE_TILE_SIDE, AREA = SIDE * SIDE };
    const int corner =
        (tile / SCENE_TILE_COLUMNS * SCENE_COLUMNS + tile % SCENE_TILE_COLUMNS) * SIDE;
    const float *a = reference->level + corner, *b = current->level + corner;
    // From the corner's level, to keep the floats' precision.
    float sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const float before = a[y * SCENE_COLUMNS + x] - *a, now = b[y * SCENE_COLUMNS + x] - *b;
            sum_a += before;
            sum_b += now;
            sum_aa += before * before;
            sum_bb += now * now;
            sum_ab += before * now;
        }
    }
    return (struct level_moments){
        .mean_before = *a + sum_a / AREA,
        .mean_now = *b + sum_b / AREA,
        .variance_before = (sum_aa - sum_a * sum_a / AREA) / AREA,
        .variance_now = (sum_bb - sum_b * sum_b / AREA) / AREA,
        .covariance = (sum_ab - sum_a * sum_b / AREA) / AREA,
    };
}

// Only a tile that still shows the same thing has a say, and more so the more detail it should
// have.
static struct vote tile_vote(struct level_moments tile, float detail_before, float detail_now)
{
    if (MIN(tile.variance_before, detail_before) < 0.5F || tile.mean_now < 1 ||
        tile.covariance <= 0.75F * sqrtf(tile.variance_before * MAX(tile.variance_now, 0.01F))) {
        return (struct vote){0};
    }
    // Haze lowers the contrast and not the mean; a shadow's edge raises it and adds no fine detail.
    const float gain =
        MIN(tile.covariance / tile.variance_before, tile.mean_now / tile.mean_before);
    const float expected = detail_before * square(gain), least = MIN(expected, detail_before);
    return (struct vote){detail_now / expected, least / (least + CLEAR_DETAIL)};
}

float similarity_focus(const struct gradients *reference, const float *reference_detail,
                       const struct gradients *current, const float *current_detail)
{
    struct vote votes[SCENE_TILES];
    float total = 0;
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        const struct vote vote = tile_vote(tile_moments(reference, current, tile),
                                           reference_detail[tile], current_detail[tile]);
        int place = tile;
        for (; place > 0 && votes[place - 1].focus > vote.focus; place--) {
            votes[place] = votes[place - 1];
        }
        votes[place] = vote;
        total += vote.weight;
    }
    if (total < 0.5F) {
        return NAN;
    }
    int median = 0;
    float below = votes[0].weight;
    while (below < total / 2) {
        below += votes[++median].weight;
    }
    return fmaxf(votes[median].focus, 0);
}
