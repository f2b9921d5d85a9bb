// A bitmap font for labels on pictures.
#pragma once

#include <stdbool.h>

// A glyph's cell includes the gap after it, and two rows for descenders.
enum {
    FONT_WIDTH = 6,
    FONT_HEIGHT = 9,
};

// Any byte that is not printable ASCII looks like a question mark.
bool font_ink(unsigned char character, int x, int y);
