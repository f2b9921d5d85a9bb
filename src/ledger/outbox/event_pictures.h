// The pictures of events, on their way to the database and to the broker. Private to the outbox.
//
// Like a summary, an alarm's picture is written to disk only if it has had to wait for the broker.
#pragma once

#include "ledger/outbox/event_table.h"
#include "ledger/outbox/outbox.h"
#include "report/picture_shelf.h"

struct event_pictures {
    struct picture_shelf shelves[OUTBOX_PICTURE_KINDS];
    _Atomic uint64_t run; // the run that the shelves' events belong to

    // Owned by the store's thread.
    uint8_t *jpeg;
    uint64_t cleared_before; // the alarm pictures of events before this id have been deleted
    double retry_time;
};

// Sets arena->failed if memory is short.
void event_pictures_init(struct event_pictures *pictures, struct arena *arena);

// Whether an event's alarm picture is still being made. Any thread may call this and the next
// function.
bool event_pictures_awaited(const struct event_pictures *pictures,
                            const struct outbox_message *event);
// Appends the event's alarm picture to its text, if the picture is in memory.
void event_pictures_attach(struct event_pictures *pictures, struct outbox_message *event);

// The same, if the picture is in memory or in the database. This and the rest are for the store's
// thread.
void event_pictures_load(struct event_pictures *pictures, struct database *database, uint64_t id,
                         struct outbox_message *event);

struct picture_turn {
    struct database *database; // it must be writable
    const struct event_table *events;
    uint64_t written_end; // this run's events before this `seq` are in the database, or lost
    struct outbox_outlook outlook;
    double now;
    bool closing;
};

// Writes what is due, and deletes what the broker has. Returns when to call it again.
double event_pictures_write(struct event_pictures *pictures, const struct picture_turn *turn);
