#include "analyzer/health/compare.h"

#include "base/util.h"

#include <math.h>

enum { SIDE = SCENE_TILE_SIDE / 2, AREA = SIDE * SIDE }; // of a tile, in blocks

// A tile's scores.
static const float LOST_TILE = 0.2F, WHOLE_TILE = 0.5F;
// Correlations of slopes.
static const float SAME_TILE = 0.8F, SAME_LAYOUT = 0.8F;

// Fine detail, in grey levels squared.
static const float LEAST_DETAIL = 0.5F; // compression adds this much to a blank picture
static const float CLEAR_DETAIL = 8;    // a tile with this much has half the say of the richest
static const float SHARP = 3;           // times what a tile's slopes alone would give
// Times the noise in it: for one tile, for one that is to be measured against, and for all votes.
static const float ABOVE_NOISE = 2.5F, RELIABLE = 4, MEASURABLE = 6;
enum { LEAST_VOTES = 6 };
static const float QUORUM = 0.4F; // of the tiles that could vote

// Ratios of levels.
static const float MUCH_DARKER = 0.65F, SAME_LIGHT = 1.25F;
// The spread between the quartiles of the tiles' levels, as a share of their median.
static const float UNIFORM = 0.1F, SHADED = 0.3F, BLOTCHY = 0.7F;
// The share of the contrast that is left, exposure aside.
static const float BLURRED_CONTRAST = 0.4F, PLAIN_CONTRAST = 0.3F, FAINT_CONTRAST = 0.15F;
static const float BLURRED_SLOPES = 0.7F;     // the fine slopes that are left, over the coarse ones
static const float FEW = 0.3F, STRAY = 0.05F; // of the tiles
static const float FINE_GRAIN = 0.05F; // the share of the slopes' energy that outlasts smoothing
enum { BLUR_STEPS = 5 };

float compare_similarity(const struct match *match)
{
    float found = 0, all = 0;
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        // Unrelated scenes that are built on one grid have a few outlines in common.
        const float share = (match->tiles[tile] - LOST_TILE) / (WHOLE_TILE - LOST_TILE);
        found += match->weights[tile] * CLAMP(share, 0, 1);
        all += match->weights[tile];
    }
    return all > 0 ? found / all : 0;
}

// The mean product of two grids of blocks, in a tile.
static float product(const float *a, const float *b, int tile)
{
    const int corner = view_tile_corner(tile, VIEW_BLOCKS);
    float sum = 0;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            sum += a[corner + y * BLOCK_COLUMNS + x] * b[corner + y * BLOCK_COLUMNS + x];
        }
    }
    return sum / AREA;
}

static float tile_dot(const struct slopes *a, const struct slopes *b, int tile)
{
    return product(a->x, b->x, tile) + product(a->y, b->y, tile);
}

static float exposure_of(const struct scene_view *reference, const struct scene_view *current)
{
    return fminf(scene_mean(&current->scene) / (1 + scene_mean(&reference->scene)), 1);
}

// A tile's opinion of the focus.
struct vote {
    float focus, weight;
    float expected; // the detail that it would have in focus
};

// Only a tile that still shows the same thing has a say, and more so the more detail it should
// have. The light is whatever has become of its slopes.
static struct vote tile_vote(const struct scene_view *reference, const struct scene_view *current,
                             int tile)
{
    const float before = product(reference->slopes.x, reference->slopes.x, tile);
    const float now = product(current->slopes.x, current->slopes.x, tile);
    const float both = product(reference->slopes.x, current->slopes.x, tile);
    if (!(both > SAME_TILE * sqrtf(before * now) && both > FAINT_CONTRAST * before)) {
        return (struct vote){0};
    }
    const float detail = reference->scene.detail[tile];
    const float expected = detail * both / before * sqrtf(now / before),
                least = MIN(expected, detail);
    return (struct vote){current->scene.detail[tile] / expected, least / (least + CLEAR_DETAIL),
                         expected};
}

float compare_focus(const struct scene_view *reference, const struct scene_view *current)
{
    const struct scene *before = &reference->scene; // whose fine detail is measured in its pixels
    if (!scene_same_size(before, &current->scene) ||
        exposure_of(reference, current) < MUCH_DARKER) {
        return NAN;
    }
    struct vote votes[SCENE_TILES];
    float total = 0, expected = 0;
    int count = 0, voters = 0;
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        if (reference->masked[tile] ||
            before->detail[tile] < RELIABLE * before->noise + LEAST_DETAIL) {
            continue;
        }
        voters++;
        const struct vote vote = tile_vote(reference, current, tile);
        if (vote.weight > 0) {
            int place = count++;
            for (; place > 0 && votes[place - 1].focus > vote.focus; place--) {
                votes[place] = votes[place - 1];
            }
            votes[place] = vote;
            total += vote.weight;
            expected += vote.weight * vote.expected;
        }
    }
    if (count < LEAST_VOTES || (float)count < QUORUM * (float)voters ||
        expected / total * sqrtf((float)count) < MEASURABLE * current->scene.noise) {
        return NAN;
    }
    int median = 0;
    for (float below = votes[0].weight; below < total / 2;) {
        below += votes[++median].weight;
    }
    return fmaxf(votes[median].focus, 0);
}

struct tile_set {
    int tiles[SCENE_TILES];
    int count;
};

static float dot(const struct slopes *a, const struct slopes *b, const struct tile_set *set)
{
    float sum = 0;
    for (int i = 0; i < set->count; i++) {
        sum += tile_dot(a, b, set->tiles[i]);
    }
    return sum;
}

// The share of the tiles whose sharp edges stand out from some noise.
static float sharp_share(const struct scene_view *view, const struct tile_set *set, float noise)
{
    const float lags = (float)scene_lags_in_block(&view->scene);
    const float doubt = ABOVE_NOISE * noise + 2 * LEAST_DETAIL;
    int sharp = 0, all = 0;
    for (int i = 0; i < set->count; i++) {
        const int tile = set->tiles[i];
        const float from_slopes = product(view->slopes.x, view->slopes.x, tile) / (lags * lags);
        all += !view->masked[tile];
        sharp += !view->masked[tile] && view->scene.detail[tile] > SHARP * from_slopes + doubt;
    }
    return (float)sharp / (float)MAX(all, 1);
}

static void soften(struct slopes *slopes)
{
    view_smooth(slopes->x, VIEW_BLOCKS);
    view_smooth(slopes->y, VIEW_BLOCKS);
}

// The share of a typical tile's slopes that outlasts smoothing: the finer its grain, the less.
static float grain_of(const struct slopes *slopes, const struct tile_set *set)
{
    struct slopes soft = *slopes;
    soften(&soft);
    float shares[SCENE_TILES] = {0};
    for (int i = 0; i < set->count; i++) {
        const float energy = tile_dot(slopes, slopes, set->tiles[i]);
        shares[i] = energy > 0 ? tile_dot(&soft, &soft, set->tiles[i]) / energy : 0;
    }
    return median_of(shares, set->count);
}

// Blurs the reference step by step. Returns the share of its contrast that is left at the step
// that matches best, or 0 if none does.
static float coarse_contrast(struct slopes before, struct slopes now, const struct tile_set *lost)
{
    soften(&now);
    const float energy = dot(&now, &now, lost);
    float best = SAME_LAYOUT, contrast = 0;
    for (int step = 0; step < BLUR_STEPS; step++) {
        soften(&before);
        const float both = dot(&before, &now, lost), own = dot(&before, &before, lost);
        if (both > best * sqrtf(own * energy)) {
            best = both / sqrtf(own * energy);
            contrast = both / own;
        }
    }
    return contrast;
}

static enum loss_kind explain(const struct scene_view *reference, const struct scene_view *current,
                              const struct tile_set *lost, float spread)
{
    const struct slopes *before = &reference->slopes, *now = &current->slopes;
    const float exposure = exposure_of(reference, current);
    const float fine = dot(before, now, lost) / dot(before, before, lost) / exposure;
    const float coarse = coarse_contrast(*before, *now, lost) / exposure;
    const float noise = fmaxf(reference->scene.noise, current->scene.noise);
    const float sharp = sharp_share(current, lost, noise);
    // Night is soft or noisy, so in much less light a loss of sharpness means nothing.
    const bool lit = exposure >= MUCH_DARKER;
    const float sharp_before = sharp_share(reference, lost, noise);

    // Haze takes as much from the coarse slopes as from the fine ones.
    if (lit && sharp < FEW * sharp_before && coarse > BLURRED_CONTRAST &&
        fine < BLURRED_SLOPES * coarse) {
        return LOSS_BLURRED;
    }
    if (fabsf(fine) > (coarse > 0 ? FAINT_CONTRAST : PLAIN_CONTRAST)) {
        return LOSS_FAINT;
    }
    if (sharp < FEW && spread < (lit && sharp < FEW * sharp_before + STRAY ? BLOTCHY : SHADED)) {
        return LOSS_BLANK;
    }
    return spread < UNIFORM && grain_of(now, lost) < FINE_GRAIN ? LOSS_WEAVE : LOSS_SCENERY;
}

static bool is_within(float a, float b, float ratio)
{
    return a < ratio * b && b < ratio * a;
}

// Outlines outlast almost any veil, so a tile is also lost with most of its contrast.
static bool is_lost(const struct scene_view *reference, const struct scene_view *current,
                    const struct match *match, int tile)
{
    const float exposure = fminf(current->levels[tile] / (1 + reference->levels[tile]), 1);
    const float own = tile_dot(&reference->slopes, &reference->slopes, tile);
    const float kept = tile_dot(&reference->slopes, &current->slopes, tile) / own;
    const float any = sqrtf(tile_dot(&current->slopes, &current->slopes, tile) / own); // with noise
    return match->tiles[tile] < LOST_TILE ||
           (kept < FAINT_CONTRAST * exposure && any < PLAIN_CONTRAST * exposure);
}

struct loss compare_loss(const struct scene_view *reference, const struct scene_view *current,
                         const struct match *match, float least)
{
    struct tile_set lost = {0};
    float levels[SCENE_TILES], all = 0, gone = 0, remnant = 0;
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        const float weight = match->weights[tile];
        all += weight;
        if (weight > 0 && is_lost(reference, current, match, tile)) {
            gone += weight;
            levels[lost.count] = current->levels[tile];
            lost.tiles[lost.count++] = tile;
        } else if (match->tiles[tile] > WHOLE_TILE &&
                   is_within(current->levels[tile], reference->levels[tile], SAME_LIGHT)) {
            remnant += weight;
        }
    }
    if (lost.count == 0 || gone < least * all) {
        return (struct loss){.kind = LOSS_SLIGHT};
    }
    const float level = median_of(levels, lost.count);
    const float spread =
        (levels[lost.count * 3 / 4] - levels[lost.count / 4]) / (level + VIEW_PEDESTAL);
    return (struct loss){explain(reference, current, &lost, spread), level, remnant / all};
}
