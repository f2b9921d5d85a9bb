// Where the configured readings lie in a frame. Both functions are those of `struct analyzer`.
#pragma once

#include "analyzer/analyzer.h"

// Lists one patch for each dial, and the tiles of each row of digits.
void readings_list_patches(const void *values, const struct schema *schema,
                           struct patch_list *patches);
// Refuses a frame in which a dial or a digit would have too few pixels to be read.
bool readings_check_size(const struct analyzer_context *context, int width, int height,
                         struct error *error);
