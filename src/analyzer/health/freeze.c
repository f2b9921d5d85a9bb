#include "analyzer/health/freeze.h"

#include "analyzer/health/view.h"
#include "analyzer/latch.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum { BAND_CELLS = SCENE_CELLS / FREEZE_BANDS };

// This runs on every frame, so for speed it hashes four cells at a time and interleaves the bands.
static void hash_bands(const uint16_t *cells, uint32_t hashes[FREEZE_BANDS])
{
    enum { WORD = sizeof(uint64_t) / sizeof *cells };
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t states[FREEZE_BANDS];
    for (int band = 0; band < FREEZE_BANDS; band++) {
        states[band] = 1;
    }
    for (int i = 0; i < BAND_CELLS; i += WORD) {
#pragma GCC unroll 12
        for (int band = 0; band < FREEZE_BANDS; band++) {
            uint64_t word;
            memcpy(&word, cells + band * BAND_CELLS + i, sizeof word);
            states[band] = ((states[band] << 29 | states[band] >> 35) ^ word) * golden_ratio;
        }
    }
    for (int band = 0; band < FREEZE_BANDS; band++) {
        hashes[band] = (uint32_t)(states[band] >> 32);
    }
}

// Returns how many bands are new, or 0 if they are so few that an on-screen clock explains them.
static int remember_if_new(struct freeze *freeze, const struct scene *scene)
{
    uint32_t hashes[FREEZE_BANDS];
    hash_bands(scene->cells, hashes);
    int new_bands = 0;
    for (int band = 0; band < FREEZE_BANDS; band++) {
        int seen = 0;
        for (int i = 0; i < FREEZE_MEMORY; i++) {
            seen += freeze->hashes[band][i] == hashes[band];
        }
        new_bands += seen == 0;
    }
    if (new_bands <= CLOCK_BANDS) {
        return 0;
    }
    for (int band = 0; band < FREEZE_BANDS; band++) {
        freeze->hashes[band][freeze->count % FREEZE_MEMORY] = hashes[band];
    }
    freeze->count++;
    return new_bands;
}

// The median over the tiles of their mean difference, in grey levels. The median ignores things
// that move through part of the picture.
static float typical_difference(const struct scene *a, const struct scene *b)
{
    float means[SCENE_TILES];
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        const int corner = view_tile_corner(tile, VIEW_CELLS);
        int sum = 0;
        for (int y = 0; y < SCENE_TILE_SIDE; y++) {
            for (int x = 0; x < SCENE_TILE_SIDE; x++) {
                sum += abs(a->cells[corner + y * SCENE_COLUMNS + x] -
                           b->cells[corner + y * SCENE_COLUMNS + x]);
            }
        }
        means[tile] = (float)sum / (SCENE_TILE_SIDE * SCENE_TILE_SIDE * SCENE_LEVEL);
    }
    return median_of(means, SCENE_TILES);
}

static void track_burst_noise(struct freeze *freeze, float change)
{
    const float noise = freeze->noise;
    if (noise == 0) {
        freeze->noise = change;
    } else if (change > ANOTHER_PICTURE * noise) {
        freeze->noise = 0; // the next burst sets it
    } else {
        freeze->noise = CLAMP(change, noise / BURST_NOISE_STEP, noise * BURST_NOISE_STEP);
    }
}

// `rests` is true if the burst ended because frames repeat again, and false if it is cut off after
// LONGEST_BURST.
static void end_burst(struct freeze *freeze, const struct scene *scene, double time, bool rests)
{
    const float change = typical_difference(scene, &freeze->before), noise = freeze->noise;
    if (rests && change < STALE_SHARE * noise &&
        typical_difference(scene, &freeze->alive) < noise) {
        freeze->stale_bursts += freeze->whole;
    } else {
        track_burst_noise(freeze, change);
        freeze->alive = *scene;
        freeze->stale_bursts = 0;
        freeze->renewed = time;
    }
    if (rests && freeze->stale_bursts < STALE_BURSTS) {
        freeze->timeout =
            CLAMP(TIMEOUT_MARGIN * freeze->rest, freeze->timeout, FREEZE_MOST_TIMEOUT);
    }
    freeze->before = *scene;
    freeze->in_burst = freeze->whole = false;
}

enum state freeze_feed(struct freeze *freeze, const struct scene *scene, double time)
{
    const int new_bands = remember_if_new(freeze, scene);
    if (new_bands > 0 && freeze->count == 1) {
        freeze->before = *scene;
        freeze->renewed = time;
    } else if (new_bands > 0) {
        if (!freeze->in_burst) {
            freeze->in_burst = true;
            freeze->burst_began = time;
            freeze->rest = time - freeze->renewed;
        }
        freeze->whole |= new_bands >= FREEZE_BANDS - CLOCK_BANDS;
        if (freeze->stale_bursts < STALE_BURSTS) {
            freeze->renewed = time;
        }
    }
    if (freeze->in_burst &&
        (new_bands == 0 || has_lasted(freeze->burst_began, time, LONGEST_BURST))) {
        end_burst(freeze, scene, time, new_bands == 0);
    }
    if (has_lasted(freeze->renewed, time, MAX(freeze->timeout, FREEZE_LEAST_TIMEOUT))) {
        return STATE_ON;
    }
    return freeze->count > 1 ? STATE_OFF : STATE_UNKNOWN;
}
