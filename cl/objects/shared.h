// The layout of the objects' memory, for the host and the kernels alike.
#pragma once

enum { GROUND_BLOCK = 4 }; // the side of the blocks that the ground is known in
enum { SUBPIXELS = 8 };
enum { GRID_WORD = 32 };  // the cells whose bits share a word
enum { LARGE_SIGMA = 3 }; // in the plane's pixels: from here on, a spot's sides tell its size best

enum { CHOICE_CHANNELS = 4 }; // luma, red, green and blue

// Kept from frame to frame.
struct channel_choice {
    int channel;
    float scores[CHOICE_CHANNELS];
};

struct object {
    float x, y, diameter;
};

// Standard deviations, on the scale 0..1.
struct noise {
    float white;   // what neighbouring pixels do not share
    float grain;   // the same, with the clumps that demosaicing and noise filters make of it
    float texture; // of R on the level of spots that is being searched
};

// One scale at which spots are searched for. Diameters are in the plane's pixels.
struct spot_level {
    int octave;      // the level has 2^-octave of the plane's size
    float sigma;     // in the level's pixels
    float sign;      // 1 for bright objects, -1 for dark ones
    float threshold; // the least contrast, on the scale 0..1
    float weakest;   // the same, for a spot whose sides must then prove it
    float least_diameter, most_diameter;
    int finest;    // whether no level is finer
    int oversized; // whether it only looks for discs that are too large
    int touching, drop_clutter;
};

enum {
    SPOT_FREE = 1,        // it falls away on every side
    SPOT_DISC = 2,        // nearly all its outline is a circle
    SPOT_DISTINCT = 4,    // most of its outline is, or it is round and falls evenly
    SPOT_PLAIN = 8,       // it falls evenly and far, so it counts whatever else is in the frame
    SPOT_IN_TEXTURE = 16, // its peak is no higher than the frame's texture can raise
    SPOT_TOO_LARGE = 32,  // it prunes what lies inside it, but does not count
};

enum { SIZE_BINS = 1024 }; // of the histogram of diameters

// What the spots of a frame are like.
struct spot_census {
    int usual_diameter;   // in 1 / SUBPIXELS; 0 unless they are discs of about one size
    int typical_contrast; // in grey levels; 0 if the threshold is given
};

struct spot {
    unsigned short x, y, diameter; // in 1 / SUBPIXELS of the plane's pixels
    unsigned char contrast;        // the mean fall on its sides, in grey levels
    unsigned char traits;
    unsigned char last_lost[2]; // the last even and odd rounds of pruning that it lost
};
