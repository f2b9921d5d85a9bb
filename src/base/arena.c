#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    _Alignas(64) unsigned char payload[];
};

void *arena_reserve(struct arena *arena, size_t bytes)
{
    void *memory = NULL;
    const size_t header = sizeof(struct arena_block);
    if (bytes > PTRDIFF_MAX - header ||
        posix_memalign(&memory, _Alignof(struct arena_block), header + bytes) != 0) {
        arena->failed = true;
        return NULL;
    }
    struct arena_block *block = memory;
    block->next = arena->blocks;
    arena->blocks = block;
    arena->bytes += bytes;
    return block->payload;
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
    void *memory = arena_reserve(arena, bytes);
    if (memory) {
        memset(memory, 0, bytes);
    }
    return memory;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (struct arena){0};
}
