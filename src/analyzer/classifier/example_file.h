// One example's file, which is a PNG of its patch.
#pragma once

#include "base/error.h"
#include "model/patch.h"

// Reads a PNG of any depth and colour type that has a patch's size.
bool example_file_read(const char *path, struct zone_patch *patch, struct error *error);
// These make a file that all may read, as far as the umask allows, and do not sync it. They return
// false with errno set if they cannot.
bool example_file_write(const char *path, const struct zone_patch *patch);
bool example_file_write_bytes(const char *path, const void *bytes, size_t size);
