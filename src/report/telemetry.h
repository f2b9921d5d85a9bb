// Running totals since the daemon started, which any thread may read.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct telemetry {
    // The frame loop's.
    _Atomic uint64_t frames, dropped, frame_nanoseconds;
    atomic_bool paused; // the camera has been closed on request
    // The outbox's.
    _Atomic uint64_t outbox_depth, outbox_dropped;
    // The MQTT thread's.
    _Atomic uint64_t reconnects;
    atomic_bool broker_connected;
};
