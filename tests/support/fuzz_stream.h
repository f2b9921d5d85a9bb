#pragma once

#include <stddef.h>
#include <stdint.h>

// Reads bytes as a source, to their end, and touches the corners of each frame. The first byte
// chooses the settings, and whether the rest comes as a file or bit by bit through a pipe.
void fuzz_stream(const char *format, const uint8_t *data, size_t size);
