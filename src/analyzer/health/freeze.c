#include "analyzer/health/freeze.h"

#include "analyzer/health/view.h"
#include "analyzer/latch.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    BAND_CELLS = SCENE_CELLS / FREEZE_BANDS,
    CLOCK_BANDS = 3, // a running clock changes no more than these
    STALE_BURSTS = 3,
};

// In seconds.
static const double LONGEST_BURST = 3, MOST_PATIENCE = 30;
static const double SPARE_PATIENCE = 1.5; // times the longest rest

// A live key frame has fresh noise. A dead one differs only as the encoder's quality does, by less
// than this share of that.
static const float STALE = 0.5F;
static const float NOISE_STEP = 1.05F;  // the most that one burst moves the estimate
static const float ANOTHER_PICTURE = 4; // times the noise, after which that is to be found anew

// This runs on every frame, so it takes four cells at a time, and the bands side by side.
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

// Returns how many bands are new, or 0 if a clock explains them.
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

// The mean difference in a typical tile, which leaves passers-by out.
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

// `rests` says that the encoder has nothing more to add. Otherwise the burst is just too long.
static void end_burst(struct freeze *freeze, const struct scene *scene, double time, bool rests)
{
    const float change = typical_difference(scene, &freeze->before), noise = freeze->noise;
    if (rests && change < STALE * noise && typical_difference(scene, &freeze->alive) < noise) {
        freeze->stale_bursts += freeze->whole;
    } else {
        if (change > ANOTHER_PICTURE * noise) {
            freeze->noise = noise > 0 ? 0 : change;
        } else {
            freeze->noise = CLAMP(change, noise / NOISE_STEP, noise * NOISE_STEP);
        }
        freeze->alive = *scene;
        freeze->stale_bursts = 0;
        freeze->renewed = time;
    }
    if (rests && freeze->stale_bursts < STALE_BURSTS) {
        freeze->patience = CLAMP(SPARE_PATIENCE * freeze->rest, freeze->patience, MOST_PATIENCE);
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
        freeze->renewed = freeze->stale_bursts < STALE_BURSTS ? time : freeze->renewed;
    }
    if (freeze->in_burst &&
        (new_bands == 0 || has_lasted(freeze->burst_began, time, LONGEST_BURST))) {
        end_burst(freeze, scene, time, new_bands == 0);
    }
    if (has_lasted(freeze->renewed, time, MAX(freeze->patience, FREEZE_LEAST_PATIENCE))) {
        return STATE_ON;
    }
    return freeze->count > 1 ? STATE_OFF : STATE_UNKNOWN;
}
