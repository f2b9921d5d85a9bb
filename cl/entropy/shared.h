// Block entropy's layout, for the host and the kernels alike.
#pragma once

enum { TILE_BLOCKS = 8 }; // side by side in one work-group

// Each region's results.
enum { BITS, BITS_HIGH, PIXELS, ENTROPY_WORDS };
