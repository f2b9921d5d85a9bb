#include "base/ring.h"

#include "base/clock.h"
#include "base/util.h"

#include <string.h>

bool ring_init(struct ring *ring, struct arena *arena, size_t capacity)
{
    *ring = (struct ring){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .bytes = arena_reserve(arena, capacity),
        .capacity = capacity,
    };
    return ring->bytes != NULL;
}

static void append(struct ring *ring, const void *data, size_t size)
{
    const size_t at = (ring->start + ring->used) % ring->capacity;
    const size_t head = MIN(size, ring->capacity - at);
    memcpy(ring->bytes + at, data, head);
    memcpy(ring->bytes, (const uint8_t *)data + head, size - head);
    ring->used += size;
}

// `offset` counts from the oldest byte.
static void copy_out(const struct ring *ring, size_t offset, void *data, size_t size)
{
    const size_t at = (ring->start + offset) % ring->capacity;
    const size_t head = MIN(size, ring->capacity - at);
    memcpy(data, ring->bytes + at, head);
    memcpy((uint8_t *)data + head, ring->bytes, size - head);
}

static void remove_oldest(struct ring *ring)
{
    struct ring_entry entry;
    copy_out(ring, 0, &entry, sizeof entry);
    ring->start = (ring->start + sizeof entry + entry.size) % ring->capacity;
    ring->used -= sizeof entry + entry.size;
    if (ring->used == 0) {
        ring->start = 0; // so that most of the ring's pages are never touched
    }
    ring->first++;
}

uint64_t ring_push(struct ring *ring, uint64_t tag, const void *payload, size_t size)
{
    struct ring_entry entry = {.time = clock_monotonic(), .tag = tag, .size = size};
    if (sizeof entry + size > ring->capacity) {
        return 1;
    }
    uint64_t dropped = 0;
    pthread_mutex_lock(&ring->lock);
    for (; ring->capacity - ring->used < sizeof entry + size; dropped++) {
        remove_oldest(ring);
    }
    entry.id = ring->next++;
    append(ring, &entry, sizeof entry);
    append(ring, payload, size);
    pthread_mutex_unlock(&ring->lock);
    return dropped;
}

bool ring_peek(struct ring *ring, uint64_t id, struct ring_entry *entry, void *payload)
{
    pthread_mutex_lock(&ring->lock);
    const bool found = MAX(id, ring->first) < ring->next;
    if (found) {
        size_t offset = 0;
        do {
            copy_out(ring, offset, entry, sizeof *entry);
            offset += sizeof *entry + entry->size;
        } while (entry->id < id);
        if (payload) {
            copy_out(ring, offset - entry->size, payload, entry->size);
        }
    }
    pthread_mutex_unlock(&ring->lock);
    return found;
}

size_t ring_copy_tagged(struct ring *ring, uint64_t tag, void *payload, size_t capacity)
{
    size_t size = 0;
    pthread_mutex_lock(&ring->lock);
    for (size_t offset = 0; offset < ring->used && size == 0;) {
        struct ring_entry entry;
        copy_out(ring, offset, &entry, sizeof entry);
        offset += sizeof entry;
        if (entry.tag == tag && entry.size <= capacity) {
            size = entry.size;
            copy_out(ring, offset, payload, size);
        }
        offset += entry.size;
    }
    pthread_mutex_unlock(&ring->lock);
    return size;
}

void ring_release(struct ring *ring, uint64_t id)
{
    pthread_mutex_lock(&ring->lock);
    while (ring->first <= id && ring->first < ring->next) {
        remove_oldest(ring);
    }
    pthread_mutex_unlock(&ring->lock);
}

struct ring_level ring_level(struct ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    const size_t unused = ring->capacity - ring->used;
    const struct ring_level level = {
        .first = ring->first,
        .next = ring->next,
        .room = unused - MIN(unused, sizeof(struct ring_entry)),
        .half_full = ring->used > ring->capacity / 2,
    };
    pthread_mutex_unlock(&ring->lock);
    return level;
}
