// The layout of the objects' memory, for the host and the kernels alike.
#pragma once

enum { GROUND_BLOCK = 4 };  // the side of the blocks that the ground is known in
enum { MASK_MARGIN = 64 };  // the zeros between two rows of the regions' mask
enum { PATCH_SQUARES = 4 }; // along each side of a patch in which noise is measured
enum { SUBPIXELS = 8 };
enum { GRID_WORD = 32 }; // the cells whose bits share a word

enum { CHOICE_CHANNELS = 4 }; // luma, red, green and blue

// Kept from frame to frame.
struct channel_choice {
    int channel;
    float scores[CHOICE_CHANNELS];
};

struct object {
    float x, y, diameter;
};

// On the scale 0..1. The first two are standard deviations.
struct noise {
    float white;     // what neighbouring pixels do not share
    float grain;     // the same, with the clumps that demosaicing and noise filters make of it
    float roughness; // detail that is finer than any object, in the rougher parts of the frame
    float swell;     // for regions: how far coarse grain can rise above the ground, or 0
};

enum {
    LEVEL_BITS = 7,                // below the point, in a level's samples
    LEVEL_ONE = 255 << LEVEL_BITS, // white
    LEVEL_PIECE = 128,             // the most samples of a row that are written at once
    LEVEL_ALIGNMENT = 32,          // in samples: the longest vector
    MAXIMA_ROWS = 16,              // whose bits share a column's 16-bit word
    MAXIMA_COLUMNS = 384,          // that one work-group searches

    // What one work-group blurs.
    LEVEL_TILE_COLUMNS = 64,
    LEVEL_TILE_ROWS = 64,
    LEVEL_STRIP_COLUMNS = 384,
    LEVEL_STRIP_ROWS = 16,

    // The words of bits that one work-item takes. A strip needs many to keep its lanes full.
    MAXIMA_TILE_WORDS = 2,
    MAXIMA_STRIP_WORDS = 8192,
    GRID_TILE_WORDS = 1,
    GRID_STRIP_WORDS = 1024,
};

// The deviations of R on one level, on the scale 0..1.
struct level_noise {
    float white, grain;
    float texture; // all that is in the picture but its objects
    int floor;     // the Laplacian that a maximum must pass, in the samples' units
};

// One scale at which spots are searched for. Diameters are in the plane's pixels.
struct spot_level {
    int start, width, height, stride; // of its samples, which have a border of one all round
    int maxima_start, maxima_stride;  // in 16-bit words
    int octave;                       // the level has 2^-octave of the plane's size
    float sigma;                      // in the level's pixels
    float sign;                       // 1 for bright objects, -1 for dark ones
    float threshold;                  // the least contrast, on the scale 0..1
    float weakest;                    // the same, for a spot whose sides must then prove it
    float least_diameter, most_diameter;
    int number;    // from 0 for the finest
    int oversized; // whether it only looks for discs that are too large
    int touching, drop_clutter;
};

enum {
    SPOT_FREE = 1,        // it falls away on every side
    SPOT_DISC = 2,        // nearly all its outline is a circle
    SPOT_DISTINCT = 4,    // most of its outline is
    SPOT_PLAIN = 8,       // it falls evenly and far, so it counts whatever else is in the frame
    SPOT_IN_TEXTURE = 16, // its peak is no higher than the frame's texture can raise
    SPOT_TOO_LARGE = 32,  // it prunes what lies inside it, but does not count
};

enum { SIZE_BINS = 1024, CONTRAST_BINS = 256 };

// What the spots of a frame are like.
struct spot_census {
    float usual_diameter; // 0 unless they are discs of about one size
    int typical_contrast; // in grey levels; 0 if the threshold is given
    int lump_contrast;    // likewise: what the lumps of a rough ground can have
    int told_contrast;    // likewise: what every spot must pass, by the counts that were told
    unsigned pairs;       // of spots that overlap, whether or not there is room to list them
    // Sums of contrasts: of the free discs by size, of the other free spots, and of all survivors.
    unsigned sizes[SIZE_BINS], others, contrasts[CONTRAST_BINS];
};

// Two spots that overlap, as the numbers of their cells.
struct spot_pair {
    int winner, loser;
};
