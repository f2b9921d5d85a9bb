// Holds the summaries and events that the broker has not acknowledged, within one limit on disk
// space.
//
// A summary is sent first, and is written to the spool only if it has had to wait, so with a prompt
// broker summaries cause no wear of the flash. An event is written to the database first, with its
// total, and then sent.
//
// The frame loop adds messages, and the MQTT thread sends them. Neither ever waits for the disk,
// which only the store's thread uses; see outbox_disk.h.
#pragma once

#include "base/text.h"
#include "ledger/outbox/message.h"
#include "report/telemetry.h"

enum { OUTBOX_MAX_FLIGHT = 16 };

// Seconds that a message waits for the disk before it is published without having been written.
static const double OUTBOX_DISK_TIMEOUT = 1;

enum outbox_result {
    OUTBOX_DONE,
    OUTBOX_TOO_LARGE, // it is dropped, and counted
    // With each of these three, the message will be taken again, and so will all later ones of its
    // kind.
    OUTBOX_REFUSED,
    OUTBOX_UNHEARD,  // nobody subscribes yet, so it is sent again after a moment
    OUTBOX_TOO_FAST, // the broker's quota was exceeded, so the pace slows down
};

// What the sender knows of the broker.
struct outbox_outlook {
    double round_trip; // in seconds
    bool no_broker; // there seems to be no broker, so summaries are not worth wearing the disk for
    bool connected;
};

// A message as it is to be published.
struct outbox_payload {
    enum outbox_kind kind;
    const char *json;
    size_t size;
    double time;            // Unix seconds, or NAN
    const uint8_t *picture; // an alarm's JPEG, which is to be published before it
    size_t picture_size;    // 0 if it has none
};

// The pictures that an event may have.
enum outbox_picture {
    OUTBOX_ALARM_PICTURE,   // it goes to the broker, and to the disk only if it has to wait
    OUTBOX_HISTORY_PICTURE, // it goes to the table `pictures`
    OUTBOX_PICTURE_KINDS,
};

struct outbox;

// The size that holds a day of summaries of at most `summary_bytes`, and an event a second.
uint64_t outbox_day_bytes(size_t summary_bytes, double interval);

// `wake_disk` wakes the store's thread. The outbox keeps the telemetry's depth and drop counts up
// to date.
struct outbox *outbox_open(uint64_t limit, struct telemetry *telemetry,
                           void (*wake_disk)(void *context), void *context);
// Accepts NULL.
void outbox_close(struct outbox *outbox);
// If `publishing` is false, new events are only recorded, and the messages that already wait are
// kept.
void outbox_configure(struct outbox *outbox, uint64_t limit, bool publishing);

// The stamp for a message that is being made now.
struct message_stamp outbox_stamp(struct outbox *outbox, uint64_t run, uint64_t seq);
void outbox_add(struct outbox *outbox, const struct outbox_message *message);
// Announces that an event will have a picture. Call it before the event is added. Any thread may
// then call outbox_add_picture(), with a size of 0 if the picture could not be made. The event is
// not sent until its alarm picture has come.
void outbox_expect_picture(struct outbox *outbox, enum outbox_picture kind,
                           const struct message_stamp *stamp);
void outbox_add_picture(struct outbox *outbox, enum outbox_picture kind, uint64_t seq,
                        const uint8_t *jpeg, size_t size);
// The id of a recent event of this run, or 0 if it has not been written.
uint64_t outbox_event_id(struct outbox *outbox, const struct message_stamp *stamp);
// How many messages wait for the broker, and how many of those are only in memory.
uint64_t outbox_depth(struct outbox *outbox);
uint64_t outbox_unsaved(struct outbox *outbox);

// The rest is for the sender. Its eventfd, or -1, is written whenever there may be more to take.
void outbox_set_sender(struct outbox *outbox, int wake_fd);
void outbox_set_outlook(struct outbox *outbox, struct outbox_outlook outlook);
// Returns the next message to send, which is valid until the next call, or false if none may be
// sent now. Events keep their order. New summaries overtake a long backlog. A backlog is sent only
// if `replays` is true. The files of 0.1.0 have events among the summaries, so a payload's kind may
// differ from `kind`.
bool outbox_take(struct outbox *outbox, enum outbox_kind kind, double now, bool replays,
                 struct outbox_payload *payload);
// Whether some event has still to be taken.
bool outbox_has_events(struct outbox *outbox);
// Gives the result of sending the oldest unsettled message that was taken as this kind.
void outbox_settle(struct outbox *outbox, enum outbox_kind kind, enum outbox_result result,
                   double now);
// The connection is lost: what was taken will be taken again.
void outbox_rewind(struct outbox *outbox);
// If outbox_take() has just held a message back, the time at which to try again. Otherwise
// INFINITY.
double outbox_wake_time(struct outbox *outbox);
