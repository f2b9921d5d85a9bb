// A bitmap font for labels on pictures.
#pragma once

#include <stdbool.h>

// A glyph's cell includes the gap after it, and two rows for descenders.
enum { FONT_WIDTH = 6, FONT_HEIGHT = 9 };

// Steps over one UTF-8 character and returns its glyph. Latin letters lose their accents, and any
// other character that the font lacks becomes a question mark.
int font_next_glyph(const char **string);
bool font_ink(int glyph, int x, int y);
