#pragma once

#include "base/error.h"

#include <png.h>

// Starts libpng on one picture. A fault fills `error` with libpng's words, and jumps to the
// caller's setjmp(png_jmpbuf(png)). NULL if memory is short; free it with
// png_destroy_read_struct().
png_structp png_reader_create(struct error *error);
