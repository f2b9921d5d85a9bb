#include "mqtt/snapshots.h"

#include "render/event_picture.h"

#include <float.h>

// Seconds. A flood of commands cannot make snapshots faster than this.
static const double LEAST_GAP = 1;

enum { RING_BYTES = SNAPSHOT_PICTURE_BYTES + sizeof(struct ring_entry) };

void snapshots_init(struct snapshots *snapshots, double interval, struct arena *arena)
{
    *snapshots = (struct snapshots){
        .interval = interval > 0 ? interval : INFINITY,
        .taken_at = -DBL_MAX,
        .jpeg = arena_reserve(arena, SNAPSHOT_PICTURE_BYTES),
    };
    ring_init(&snapshots->made, arena, RING_BYTES);
}

bool snapshots_claim_frame(struct snapshots *snapshots, double now)
{
    const double age = now - snapshots->taken_at;
    if (age < LEAST_GAP || (!snapshots->asked && age < snapshots->interval)) {
        return false;
    }
    snapshots->asked = false;
    snapshots->taken_at = now;
    return true;
}

void snapshots_post(struct snapshots *snapshots, const uint8_t *jpeg, size_t size)
{
    ring_release(&snapshots->made, UINT64_MAX);
    ring_push(&snapshots->made, 0, jpeg, size);
}

size_t snapshots_take(struct snapshots *snapshots)
{
    struct ring_entry entry;
    if (!ring_peek(&snapshots->made, 0, &entry, snapshots->jpeg)) {
        return 0;
    }
    ring_release(&snapshots->made, entry.id);
    return entry.size;
}
