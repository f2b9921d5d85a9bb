// The pictures that a command or `mqtt.snapshot_interval` asks for. Those of alarms come through
// the outbox instead.
#pragma once

#include "base/ring.h"

#include <stdatomic.h>

struct snapshots {
    atomic_bool asked; // any thread may set it
    double interval;   // seconds; INFINITY for none
    double taken_at;   // monotonic; used only by the frame loop
    struct ring made;  // by the pictures' thread, for the MQTT thread
    uint8_t *jpeg;     // used only by the MQTT thread
};

// An interval of 0 is none. Sets arena->failed if memory is short.
void snapshots_init(struct snapshots *snapshots, double interval, struct arena *arena);
// For the frame loop: whether to make one of this frame. If so, it counts as made.
bool snapshots_claim_frame(struct snapshots *snapshots, double now);
void snapshots_post(struct snapshots *snapshots, const uint8_t *jpeg, size_t size);
// Copies the newest to `jpeg`, and returns its size; 0 if there is none that has not been taken.
size_t snapshots_take(struct snapshots *snapshots);
