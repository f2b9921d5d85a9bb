// A playout buffer: decides when each packet of live video is decoded, and which are skipped.
//
// Video that comes in pieces is spread out again by its stamps. A packet is held only for about as
// long as the stream has lately made us wait, so that a steady camera gets no delay. A decoder that
// has fallen behind skips to the newest key frame that is due.
//
// This is a plain state machine that reads no clock and holds no packet: it gives each a slot, for
// the caller to keep it in. Times are in seconds. One thread at a time may use it.
#pragma once

#include <stdbool.h>

enum { PLAYOUT_SLOTS = 256 };

struct playout {
    struct {
        double due;
        bool key;
    } slots[PLAYOUT_SLOTS];
    int first, count;
    bool skipping; // up to the next key frame

    double allowed_hold; // a packet may always be held this long, even in a steady stream
    // A pause is a wait for a packet that its timestamp does not explain. These are the longest
    // recent pause, and the longest that has occurred twice. Only the second lengthens the hold: a
    // single pause is a stall, after which it is better to catch up at once.
    double longest_pause, repeated_pause;
    double latest_stamp, last_arrival, last_due;
};

enum playout_action { PLAYOUT_WAIT, PLAYOUT_DECODE, PLAYOUT_SKIP };

// `allowed_hold` is 0 unless the source is known to send ahead of time.
void playout_init(struct playout *playout, double allowed_hold);
bool playout_is_full(const struct playout *playout);
// Returns the packet's slot. There must be one free. `stamp` is NAN if there is none.
int playout_add(struct playout *playout, double stamp, bool key, double now);
// When the oldest packet is due, or INFINITY if there is none.
double playout_next_due(const struct playout *playout);
// Says what to do with the oldest packet and, unless that is to wait, frees its slot.
enum playout_action playout_take(struct playout *playout, double now, int *slot);
