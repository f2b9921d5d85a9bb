// Text files as editors and spreadsheets save them.
#pragma once

#include <stddef.h>

// Takes UTF-8, or UTF-16 with a byte-order mark, and returns a new UTF-8 string with no mark. NULL
// if the bytes are not text, or memory is short.
char *encoding_to_utf8(const char *bytes, size_t size);
