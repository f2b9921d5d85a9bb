// The pictures of events, on their way to the database and to the broker. Private to the outbox.
//
// An alarm's picture is like a summary: it is written only if it has had to wait for the broker.
#pragma once

#include "ledger/outbox/event_table.h"
#include "ledger/outbox/outbox.h"
#include "report/picture_shelf.h"

struct event_pictures {
    struct picture_shelf shelves[OUTBOX_PICTURE_KINDS];
    _Atomic uint64_t run; // that the shelves' events are of

    // The store's thread's own.
    uint8_t *jpeg;
    uint64_t cleared_before; // no stored alarm picture is of an event before this id
    double retry_time;
};

// Sets arena->failed if memory is short.
void event_pictures_init(struct event_pictures *pictures, struct arena *arena);

// Any thread may call these two. Whether an event's alarm picture is still to come.
bool event_pictures_awaited(const struct event_pictures *pictures,
                            const struct outbox_message *event);
// Puts the event's alarm picture after its text, if that is in memory.
void event_pictures_attach(struct event_pictures *pictures, struct outbox_message *event);

// The rest is for the store's thread. The same, if the picture is in memory or in the database.
void event_pictures_load(struct event_pictures *pictures, struct database *database, uint64_t id,
                         struct outbox_message *event);

struct picture_turn {
    struct database *database; // it must be writable
    const struct event_table *events;
    uint64_t written_end; // the events of this run before this `seq` are in the database, or lost
    struct outbox_outlook outlook;
    double now;
    bool closing;
};

// Writes what is due, and deletes what the broker has. Returns when to call it again.
double event_pictures_write(struct event_pictures *pictures, const struct picture_turn *turn);
