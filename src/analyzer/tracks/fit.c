#include "analyzer/tracks/fit.h"

#include <stdlib.h>

// Edges are sought on a grid of pixels, as steps in grey level to the next ones. The picture is cut
// into tiles, of which those with enough edges have a vote.
enum {
    EDGE_GRID = 4,  // pixels
    EDGE_STEP = 20, // grey levels
    TILES_ACROSS = 4,
    LEAST_EDGES = 8, // for a tile to vote
    LEAST_TILES = 6, // for a verdict
    // The tiles that say that the picture is different must lie in so many columns. In fewer, they
    // may all be of one car that was parked on plain ground.
    LEAST_COLUMNS = 3,
};

// A blank picture has less than this share of the background's edges.
static const float BLANK_EDGES = 0.1F;
// A picture shows something else if DIFFERENT_PIXELS of its pixels are marked, or if in
// DIFFERENT_TILES of the tiles DIFFERENT_EDGES of the background's edges are. All three are shares.
// A mover leaves some tiles unmarked, and rain leaves most edges unmarked.
static const float DIFFERENT_PIXELS = 0.7F;
static const float DIFFERENT_TILES = 0.75F;
static const float DIFFERENT_EDGES = 0.4F;

struct edge_counts {
    int picture, background;
    int marked; // of the background's
};

static bool is_edge(const uint8_t *pixel, int below)
{
    return abs(pixel[EDGE_GRID] - *pixel) + abs(pixel[below] - *pixel) > EDGE_STEP;
}

static struct edge_counts count_edges(const struct motion *motion, int column, int row)
{
    const int width = motion->width - EDGE_GRID, height = motion->height - EDGE_GRID;
    const int left = column * width / TILES_ACROSS, right = (column + 1) * width / TILES_ACROSS;
    const int top = row * height / TILES_ACROSS, bottom = (row + 1) * height / TILES_ACROSS;
    const int below = EDGE_GRID * motion->stride;
    struct edge_counts counts = {0};
    for (int y = top; y < bottom; y += EDGE_GRID) {
        for (int x = left; x < right; x += EDGE_GRID) {
            const int at = y * motion->stride + x;
            const uint8_t *mask = motion->mask + at;
            const bool edge = is_edge(motion->background + at, below);
            counts.picture += is_edge(motion->picture + at, below);
            counts.background += edge;
            counts.marked += edge & (mask[0] | mask[EDGE_GRID] | mask[below]);
        }
    }
    return counts;
}

enum background_fit fit_judge(const struct motion *motion, int marked)
{
    int picture = 0, background = 0, voters = 0, votes = 0;
    unsigned voting_columns = 0; // a bit for each
    for (int tile = 0; tile < TILES_ACROSS * TILES_ACROSS; tile++) {
        const struct edge_counts counts =
            count_edges(motion, tile % TILES_ACROSS, tile / TILES_ACROSS);
        picture += counts.picture;
        background += counts.background;
        if (counts.background >= LEAST_EDGES) {
            voters++;
            if (counts.marked >= DIFFERENT_EDGES * counts.background) {
                votes++;
                voting_columns |= 1U << tile % TILES_ACROSS;
            }
        }
    }
    if (voters >= LEAST_TILES && picture < BLANK_EDGES * background) {
        return FIT_BLANK;
    }
    if (marked >= DIFFERENT_PIXELS * motion->width * motion->height) {
        return FIT_DIFFERENT;
    }
    if (votes >= LEAST_TILES && votes >= DIFFERENT_TILES * voters &&
        __builtin_popcount(voting_columns) >= LEAST_COLUMNS) {
        return FIT_DIFFERENT;
    }
    return FIT_GOOD;
}
