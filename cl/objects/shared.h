// The layout of the objects' memory, for the host and the kernels alike.
#pragma once

enum { GROUND_BLOCK = 4 }; // the side of the blocks that the ground is known in
enum { SUBPIXELS = 8 };

struct object {
    float x, y, diameter;
};

struct spot {
    unsigned short x, y, diameter; // in 1 / SUBPIXELS of the plane's pixels
    unsigned lost_rounds;          // a bit for each round of pruning that it lost
};
