// Checks that a recording is as long as its own structure says.
//
// FFmpeg reads what there is, and takes most kinds of cut for the end. This reads only the heads of
// the outer elements of MP4, Matroska, AVI and FLV, and the last packet of MPEG-TS.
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
