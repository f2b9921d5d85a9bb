// One cell of the grid of spots, for the host and the kernels alike.
//
// A cell keeps the strongest spot that is put in it, by an atomic maximum of each of its words. A
// spot does not fit in one word, so every word starts with the spot's rank. No two spots in a cell
// have the same rank, so all the maxima come from one spot, in whatever order they are taken.
#pragma once

enum {
    CELL_WORDS = 4,
    CELL_PAYLOAD_BITS = 11, // of each word, below the rank
    CELL_PAYLOAD_MASK = (1 << CELL_PAYLOAD_BITS) - 1,

    // The rank.
    CELL_STRENGTH_BITS = 15,
    CELL_LEVEL_BITS = 6,

    // The first two words.
    CELL_PLACE_BITS = 7,
    CELL_PARTS = 1 << CELL_PLACE_BITS,
    CELL_CONTRAST_BITS = 8,

    // The last two.
    CELL_SIZE_BITS = 16,
    CELL_TRAIT_BITS = 6,
};

// All is 0 between frames.
struct spot_cell {
    unsigned words[CELL_WORDS];
    unsigned char last_lost[2]; // the last even and odd rounds of pruning that its spot lost
};

// Each must fit its bits.
struct cell_fields {
    unsigned strength;
    unsigned level; // its number, which settles a tie, since a level has at most one spot in a cell
    unsigned x, y;  // within the cell, in CELL_PARTS
    unsigned contrast, size, traits;
};

static inline struct spot_cell cell_pack(struct cell_fields fields)
{
    const unsigned rank = (fields.strength << CELL_LEVEL_BITS | fields.level) << CELL_PAYLOAD_BITS;
    const unsigned first =
        (fields.contrast << CELL_PLACE_BITS | fields.y) << CELL_PLACE_BITS | fields.x;
    const unsigned last = fields.size << CELL_TRAIT_BITS | fields.traits;
    return (struct spot_cell){.words = {
                                  rank | first >> CELL_PAYLOAD_BITS,
                                  rank | (first & CELL_PAYLOAD_MASK),
                                  rank | last >> CELL_PAYLOAD_BITS,
                                  rank | (last & CELL_PAYLOAD_MASK),
                              }};
}

static inline unsigned cell_join(unsigned high, unsigned low)
{
    return (high & CELL_PAYLOAD_MASK) << CELL_PAYLOAD_BITS | (low & CELL_PAYLOAD_MASK);
}

static inline struct cell_fields cell_unpack(struct spot_cell cell)
{
    const unsigned rank = cell.words[0] >> CELL_PAYLOAD_BITS;
    const unsigned first = cell_join(cell.words[0], cell.words[1]);
    const unsigned last = cell_join(cell.words[2], cell.words[3]);
    return (struct cell_fields){
        .strength = rank >> CELL_LEVEL_BITS,
        .level = rank % (1 << CELL_LEVEL_BITS),
        .x = first % CELL_PARTS,
        .y = first / CELL_PARTS % CELL_PARTS,
        .contrast = first / CELL_PARTS / CELL_PARTS,
        .size = last >> CELL_TRAIT_BITS,
        .traits = last % (1 << CELL_TRAIT_BITS),
    };
}
