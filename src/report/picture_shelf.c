#include "report/picture_shelf.h"

void picture_shelf_init(struct picture_shelf *shelf, size_t bytes, struct arena *arena)
{
    *shelf = (struct picture_shelf){0};
    ring_init(&shelf->pictures, arena, bytes);
}

void picture_shelf_expect(struct picture_shelf *shelf, uint64_t seq)
{
    // The events since the last picture have none, and need not wait for this one.
    if (shelf->settled_end == shelf->expected_end) {
        shelf->settled_end = seq;
    }
    shelf->expected_end = seq + 1;
}

void picture_shelf_put(struct picture_shelf *shelf, uint64_t seq, const uint8_t *jpeg, size_t size)
{
    if (size > 0) {
        ring_push(&shelf->pictures, seq, jpeg, size);
    }
    shelf->settled_end = seq + 1;
}

bool picture_shelf_awaits(const struct picture_shelf *shelf, uint64_t seq)
{
    return seq < shelf->expected_end && seq >= shelf->settled_end;
}

size_t picture_shelf_copy(struct picture_shelf *shelf, uint64_t seq, void *jpeg, size_t capacity)
{
    return ring_copy_tagged(&shelf->pictures, seq, jpeg, capacity);
}

void picture_shelf_release(struct picture_shelf *shelf, uint64_t seq)
{
    struct ring_entry entry;
    while (ring_peek(&shelf->pictures, 0, &entry, NULL) && entry.tag <= seq) {
        ring_release(&shelf->pictures, entry.id);
    }
}
