#include "analyzer/health/compare.h"

#include "base/util.h"

#include <math.h>

enum { SIDE = SCENE_TILE_SIDE / 2, AREA = SIDE * SIDE }; // of a tile, in blocks

float compare_similarity(const struct match *match)
{
    float found = 0, all = 0;
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        // Scores up to LOST_TILE count as nothing, because unrelated scenes with the same regular
        // layout have a few outlines in common.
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

// The fine detail that a tile would have if it were in focus: the reference's, scaled by the change
// in the contrast of its slopes. NAN if the tile no longer shows the same thing.
static float expected_detail(const struct scene_view *reference, const struct scene_view *current,
                             int tile)
{
    const float before = product(reference->slopes.x, reference->slopes.x, tile);
    const float now = product(current->slopes.x, current->slopes.x, tile);
    const float both = product(reference->slopes.x, current->slopes.x, tile);
    if (both <= SAME_TILE * sqrtf(before * now) || both <= FAINT_CONTRAST * before) {
        return NAN;
    }
    return reference->scene.detail[tile] * both / before * sqrtf(now / before);
}

struct vote {
    float focus, weight;
};

// Keeps the votes in the order of their focus.
static void insert_vote(struct vote *votes, int count, struct vote vote)
{
    int place = count;
    for (; place > 0 && votes[place - 1].focus > vote.focus; place--) {
        votes[place] = votes[place - 1];
    }
    votes[place] = vote;
}

// Each tile that still shows the same thing gives an estimate of the focus. The result is their
// weighted median, in which a tile counts for more the more detail it should have.
float compare_focus(const struct scene_view *reference, const struct scene_view *current)
{
    // Fine detail is measured in pixels, so only frames of the same size can be compared.
    const struct scene *before = &reference->scene;
    if (!scene_same_size(before, &current->scene) ||
        exposure_of(reference, current) < MUCH_DARKER) {
        return NAN;
    }
    struct vote votes[SCENE_TILES];
    float all_weight = 0, all_expected = 0;
    int count = 0, voters = 0;
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        if (reference->masked[tile] ||
            before->detail[tile] < RELIABLE_DETAIL * before->noise + LEAST_DETAIL) {
            continue;
        }
        voters++;
        const float expected = expected_detail(reference, current, tile);
        if (!isnan(expected)) {
            const float least = fminf(expected, before->detail[tile]);
            const float weight = least / (least + CLEAR_DETAIL);
            insert_vote(votes, count++,
                        (struct vote){current->scene.detail[tile] / expected, weight});
            all_weight += weight;
            all_expected += weight * expected;
        }
    }
    if (count < LEAST_VOTES || (float)count < QUORUM * (float)voters) {
        return NAN;
    }
    // The noise of a mean falls with the square root of the number of its terms.
    if (all_expected / all_weight * sqrtf((float)count) <
        MEASURABLE_DETAIL * current->scene.noise) {
        return NAN;
    }
    int median = 0;
    for (float below = votes[0].weight; below < all_weight / 2;) {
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

// The share of the unmasked tiles whose fine detail exceeds what their coarse slopes and `noise`
// explain, which means that they have sharp edges.
static float sharp_share(const struct scene_view *view, const struct tile_set *set, float noise)
{
    const float lags = (float)scene_lags_in_block(&view->scene);
    const float noise_floor = ABOVE_NOISE * noise + 2 * LEAST_DETAIL;
    int sharp = 0, all = 0;
    for (int i = 0; i < set->count; i++) {
        const int tile = set->tiles[i];
        const float from_slopes = product(view->slopes.x, view->slopes.x, tile) / (lags * lags);
        all += !view->masked[tile];
        sharp += !view->masked[tile] &&
                 view->scene.detail[tile] > SHARP_DETAIL * from_slopes + noise_floor;
    }
    return (float)sharp / (float)MAX(all, 1);
}

static void soften(struct slopes *slopes)
{
    view_smooth(slopes->x, VIEW_BLOCKS);
    view_smooth(slopes->y, VIEW_BLOCKS);
}

// The median share of a tile's slope energy that survives smoothing. A finer texture keeps less.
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

static enum loss_kind classify_loss(const struct scene_view *reference,
                                    const struct scene_view *current, const struct tile_set *lost,
                                    float spread)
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

    if (lit && sharp < FEW_SHARP * sharp_before && coarse > BLURRED_CONTRAST) {
        return LOSS_BLURRED;
    }
    if (fabsf(fine) > (coarse > 0 ? FAINT_CONTRAST : PLAIN_CONTRAST)) {
        return LOSS_FAINT;
    }
    // A hand over the lens gives an uneven, soft picture, but so does a soft scene. So a blotchy
    // picture counts as blank only if the reference had sharp edges that have gone.
    const bool lost_edges = lit && sharp < FEW_SHARP * sharp_before + STRAY_SHARP;
    if (sharp < FEW_SHARP && spread < (lost_edges ? BLOTCHY_SPREAD : SHADED_SPREAD)) {
        return LOSS_BLANK;
    }
    if (spread < UNIFORM_SPREAD && grain_of(now, lost) < FINE_GRAIN) {
        return LOSS_WEAVE;
    }
    return LOSS_SCENERY;
}

static bool is_within(float a, float b, float ratio)
{
    return a < ratio * b && b < ratio * a;
}

// Outlines do not depend on contrast, so they still match through almost any translucent cover. A
// tile therefore also counts as lost when most of its contrast has gone.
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
    return (struct loss){classify_loss(reference, current, &lost, spread), level, remnant / all};
}
