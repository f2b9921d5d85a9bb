// A queue of messages in fixed memory, which any thread may use. When it is full, the oldest
// messages are dropped.
#pragma once

#include "base/arena.h"

#include <pthread.h>
#include <stdint.h>

struct ring_entry {
    uint64_t id;  // counts up from 0
    double time;  // when it was pushed, on the monotonic clock
    uint64_t tag; // any number that the caller of ring_push() chooses
    uint32_t size;
};

struct ring {
    pthread_mutex_t lock; // never held for longer than a copy
    uint8_t *bytes;
    size_t capacity, start, used;
    uint64_t first, next; // the ids held are first..next - 1
};

struct ring_level {
    uint64_t first, next;
    size_t room; // the largest payload that can be pushed without dropping a message
    bool half_full;
};

// False if memory is short. The arena owns all that the ring needs.
bool ring_init(struct ring *ring, struct arena *arena, size_t capacity);

// Returns how many old messages were dropped to make room. If the new one could never fit, it alone
// is dropped, and the result is 1.
uint64_t ring_push(struct ring *ring, uint64_t tag, const void *payload, size_t size);
// Copies the oldest message with an id of at least `id`. `payload` may be NULL.
bool ring_peek(struct ring *ring, uint64_t id, struct ring_entry *entry, void *payload);
// Copies the oldest message with this tag, and returns its size; 0 if there is none that fits.
size_t ring_copy_tagged(struct ring *ring, uint64_t tag, void *payload, size_t capacity);
// Removes the messages up to and including `id`.
void ring_release(struct ring *ring, uint64_t id);
struct ring_level ring_level(struct ring *ring);
