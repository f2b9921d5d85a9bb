#include "source/video/playout.h"

#include <math.h>

// A decoder that is later than this has fallen behind.
static const double max_late_seconds = 1;
// The same limit when no slot is free. Packets then pile up in the socket, where their delay cannot
// be measured.
static const double max_late_seconds_when_full = 0.25;
// Frame reordering can move stamps back by up to this much. A larger step back means that their
// clock was reset.
static const double max_reordering_seconds = 1;
// A forward jump of more than this also means that their clock was reset.
static const double max_step_seconds = 10;
// A packet may be held for this many times the repeated pause, since segments differ in length.
static const double pauses_held = 2;
// The time constant with which a pause is forgotten, and the delay that it added shrinks again.
static const double pause_memory_seconds = 30;

void playout_init(struct playout *playout, double allowed_hold)
{
    *playout = (struct playout){
        .allowed_hold = allowed_hold,
        .latest_stamp = NAN,
        .last_arrival = NAN,
    };
}

bool playout_is_full(const struct playout *playout)
{
    return playout->count == PLAYOUT_SLOTS;
}

// Returns the seconds of video that this packet adds.
static double advance_stamp(struct playout *playout, double stamp)
{
    const double step = stamp - playout->latest_stamp;
    if (isnan(stamp) || (step <= 0 && step >= -max_reordering_seconds)) {
        return 0;
    }
    playout->latest_stamp = stamp;
    if (step > 0 && step <= max_step_seconds) {
        return step;
    }
    return 0;
}

static double schedule(struct playout *playout, double stamp, double now)
{
    const double step = advance_stamp(playout, stamp);
    if (isnan(playout->last_arrival)) {
        return now;
    }
    const double waited = now - playout->last_arrival;
    const double pause = waited - step;
    const double remembered = exp(-waited / pause_memory_seconds);
    playout->repeated_pause =
        fmax(fmin(pause, playout->longest_pause), playout->repeated_pause * remembered);
    playout->longest_pause = fmax(pause, playout->longest_pause * remembered);
    const double hold = fmax(playout->allowed_hold, pauses_held * playout->repeated_pause);
    return fmin(fmax(playout->last_due + step, now), now + hold);
}

static int slot_at(const struct playout *playout, int place)
{
    return (playout->first + place) % PLAYOUT_SLOTS;
}

int playout_add(struct playout *playout, double stamp, bool key, double now)
{
    const int slot = slot_at(playout, playout->count++);
    playout->last_due = schedule(playout, stamp, now);
    playout->last_arrival = now;
    playout->slots[slot].due = playout->last_due;
    playout->slots[slot].key = key;
    return slot;
}

double playout_next_due(const struct playout *playout)
{
    if (playout->count == 0) {
        return INFINITY;
    }
    return playout->slots[playout->first].due;
}

// Skipping starts only when a later key frame is already due. Otherwise the picture would stop
// until the next key frame arrives. The exception is a full buffer, which has no room to wait for
// one.
static bool can_skip(const struct playout *playout, double now)
{
    for (int place = 1; place < playout->count; place++) {
        const int slot = slot_at(playout, place);
        if (playout->slots[slot].key) {
            return playout->slots[slot].due <= now;
        }
    }
    return playout_is_full(playout);
}

static bool is_behind(const struct playout *playout, double late)
{
    // A source that sends ahead of time always keeps the buffer full, so for it a full buffer is no
    // sign of falling behind.
    if (playout_is_full(playout) && playout->allowed_hold == 0) {
        return late > max_late_seconds_when_full;
    }
    return late > max_late_seconds;
}

enum playout_action playout_take(struct playout *playout, double now, int *slot)
{
    const double late = now - playout_next_due(playout);
    if (late < 0) {
        return PLAYOUT_WAIT;
    }
    if (!playout->skipping) {
        playout->skipping = is_behind(playout, late) && can_skip(playout, now);
    } else if (playout->slots[playout->first].key) {
        playout->skipping = can_skip(playout, now);
    }
    *slot = playout->first;
    playout->first = slot_at(playout, 1);
    playout->count--;
    return playout->skipping ? PLAYOUT_SKIP : PLAYOUT_DECODE;
}
