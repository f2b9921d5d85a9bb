// What the filter kernels are given, for the host and the kernels alike.
#pragma once

enum {
    FLOAT_RUN = 2048, // the most pixels of a row that one work-item of a strip kernel takes

    // What one work-group blurs. A strip's width keeps its lines within 16 KiB.
    SEPARABLE_TILE_WIDTH = 128,
    SEPARABLE_TILE_HEIGHT = 4,
    SEPARABLE_STRIP_WIDTH = 1024,
    MAX_TERMS = 3,
    TERM_TAPS = 64, // above the largest radius

    // What one work-group counts.
    HISTOGRAM_TILE_ROWS = 16,
    HISTOGRAM_STRIP_ROWS = 128,
    GREY_LEVELS = 256,
};

// A separable kernel that sums to 1, as its taps from the centre outwards.
struct term {
    float across[TERM_TAPS], down[TERM_TAPS];
};

// Macros, since the kernel's preprocessor chooses by them.
#define STENCIL_SUM 0
#define STENCIL_MIN 1
#define STENCIL_MAX 2

struct stencil_cell {
    int x, y;
    int age;    // in frames
    int offset; // y * stride + x
    float weight;
};
