// Summaries and events that the broker has not acknowledged, in a queue for each, within one size.
//
// The frame loop calls outbox_add(), and one other thread at a time all the rest.
#pragma once

#include "mqtt/outbox/file.h"
#include "report/sink.h"

enum { OUTBOX_MAX_FLIGHT = 16 };

enum outbox_result {
    OUTBOX_DONE,
    OUTBOX_TOO_LARGE, // it is dropped, and counted
    // The message, and all of its kind that were taken after it, will be taken again:
    OUTBOX_REFUSED,
    OUTBOX_UNHEARD,  // in a moment
    OUTBOX_TOO_FAST, // at a slower pace
};

// What outbox_tend() should know of the broker.
struct outbox_outlook {
    double round_trip; // in seconds
    bool hopeless;     // there seems to be none, so summaries are not worth the disk's wear
};

struct outbox;

// The size that holds a day of summaries of at most `summary_bytes`, and an event a second.
uint64_t outbox_day_bytes(size_t summary_bytes, double interval);

// While the store cannot be written, memory alone is used. Keeps the telemetry's depth and drops.
struct outbox *outbox_open(struct store *store, uint64_t limit, struct telemetry *telemetry,
                           struct error *error);
void outbox_resize(struct outbox *outbox, uint64_t limit);
// Takes over the files in another state folder, before anything is added or taken.
void outbox_adopt(struct outbox *outbox, const char *folder);
// Moves all that it can to disk, and has it synced. Nothing may be added or taken after this.
void outbox_save(struct outbox *outbox);
// Takes NULL.
void outbox_close(struct outbox *outbox);

// Never waits for the disk. `size` is at most OUTBOX_MAX_PAYLOAD.
void outbox_add(struct outbox *outbox, enum outbox_kind kind, const char *payload, size_t size);

// The next message to send, which lasts until the next call, or NULL if none may go now. Events
// keep their order. New summaries go ahead of a long backlog, which is left alone unless `replays`.
// In the files of 0.1.0, events are among the summaries.
struct outbox_record *outbox_take(struct outbox *outbox, enum outbox_kind kind, double now,
                                  bool replays);
// For the oldest message that was taken as this kind.
void outbox_settle(struct outbox *outbox, enum outbox_kind kind, enum outbox_result result,
                   double now);
// The connection is lost: what was taken will be taken again.
void outbox_rewind(struct outbox *outbox);

uint64_t outbox_depth(struct outbox *outbox);
// From any thread: the same a moment late, and the part of it that is only in memory.
uint64_t outbox_undelivered(struct outbox *outbox);
uint64_t outbox_unsaved(struct outbox *outbox);
uint64_t outbox_unsaved_events(struct outbox *outbox);

// Writes what is due and reports losses. Returns when to call it, and outbox_take(), again.
double outbox_tend(struct outbox *outbox, double now, struct outbox_outlook outlook);
