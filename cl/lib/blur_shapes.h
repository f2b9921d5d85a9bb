// How the core blurs cut up a plane, for the host and the kernels alike.
#pragma once

enum {
    BAND = 16,          // the rows that a strip advances by, and the rows of a tile
    TILE_COLUMNS = 240, // with its margins, a row is then 64 quads at the default sigmas
    TILE_PIECE = 16,    // the columns that a work-item blurs across

    // Rows that a strip blurs down together share most of their samples, and their sums do not wait
    // for each other.
    ROWS_AT_ONCE = 4,

    // The rows that a tile's work-item blurs down: fewer in a discrete GPU's large work-groups.
    LONG_RUN = 8,
    SHORT_RUN = 4,
};

// The columns on each side of a tile that its pass across reads, in whole vectors of eight.
#define TILE_MARGIN(radius) (((radius) + 7) / 8 * 8)
// The samples from one row of a tile to the next, in local memory. Eight spare ones keep
// neighbouring rows out of the same banks.
#define TILE_PITCH(columns, radius) ((columns) + 2 * TILE_MARGIN(radius) + 8)
