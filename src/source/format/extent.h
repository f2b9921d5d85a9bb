// Checks that a recording is as long as its own structure says.
//
// FFmpeg reads what is there, and mistakes most truncations for a normal end. This check reads only
// the headers of the top-level elements of MP4, Matroska, AVI and FLV, and the last packet of
// MPEG-TS.
#pragma once

#include <stdio.h>

enum extent {
    EXTENT_UNKNOWN, // it is none of those kinds
    EXTENT_WHOLE,   // as far as the structure can show
    EXTENT_CUT,
    EXTENT_BROKEN, // an element's head is damaged
};

// The file must be seekable.
enum extent extent_check(FILE *file);
