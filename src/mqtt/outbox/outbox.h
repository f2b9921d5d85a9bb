// Summaries and events that the broker has not acknowledged, in order. They start in memory, and
// move to disk when they have waited half a second, so a prompt broker costs no flash.
//
// The frame loop calls outbox_add(), and one other thread all the rest.
#pragma once

#include "mqtt/outbox/file.h"
#include "report/sink.h"

enum { OUTBOX_MAX_FLIGHT = 16 };

struct outbox;

// The size that holds an hour of summaries of at most `summary_bytes`, and an event a second.
uint64_t outbox_hour_bytes(size_t summary_bytes, double interval);

// While the store cannot be written, memory alone is used. Keeps the telemetry's depth and drops.
struct outbox *outbox_open(struct store *store, uint64_t limit, struct telemetry *telemetry,
                           struct error *error);
void outbox_resize(struct outbox *outbox, uint64_t limit);
// Moves all that it can to disk, and lets go of the folder. Nothing may be added, taken or
// delivered after this.
void outbox_save(struct outbox *outbox);
uint64_t outbox_unsaved(struct outbox *outbox);
// Takes NULL.
void outbox_close(struct outbox *outbox);

// Never waits for the disk. `size` is at most OUTBOX_MAX_PAYLOAD.
void outbox_add(struct outbox *outbox, enum outbox_kind kind, const char *payload, size_t size);

// The next message to send, which lasts until the next call, or NULL if none may go now.
const struct outbox_record *outbox_take(struct outbox *outbox, double now);
// Removes the oldest message that was taken.
void outbox_delivered(struct outbox *outbox);
// The connection is lost: what was taken will be taken again.
void outbox_rewind(struct outbox *outbox);
// Whether any message has yet to be taken.
bool outbox_is_waiting(struct outbox *outbox);
uint64_t outbox_depth(struct outbox *outbox);
// The same from any thread, a moment late.
uint64_t outbox_undelivered(struct outbox *outbox);

// Writes what is due and reports losses. Returns when to call it, and outbox_take(), again.
double outbox_tend(struct outbox *outbox, double now);
