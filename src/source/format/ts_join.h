// Recognises where one MPEG-TS recording has been appended to another.
//
// A demuxer sees only that the continuity counters jump, as they also do where data was lost.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether a new recording starts with the frame whose first packet is at this offset in the file.
// False for any other kind of file.
bool ts_join_found(const char *path, int64_t offset);
