// Memory that is planned together and freed together. A zeroed arena is ready for use.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *blocks;
    size_t bytes;
    bool failed; // some allocation was refused
};

// Zeroed, aligned for any vector, and touched, so that memory use peaks before the first frame.
// NULL when memory is short.
void *arena_alloc(struct arena *arena, size_t bytes);
// Reserves room for a worst case. The memory is not zeroed or touched, so pages that are never used
// cost nothing.
void *arena_reserve(struct arena *arena, size_t bytes);
void arena_free(struct arena *arena);
