// Makes the pictures of events on a thread of its own. The frame loop orders them while it analyzes
// a frame, and then hands that frame over. All that this costs it is one copy.
//
// Every order that is taken is delivered, in turn: with its picture, or with none if too many
// frames were waiting. One thread at a time may make these calls.
#pragma once

#include "render/event_picture.h"

struct picture_order {
    enum picture_purpose purpose;
    struct event_focus focus;
    uint64_t seq; // these two are the caller's own
    uint32_t recipients;
};

// Called on the queue's thread. The bytes last only for the call, and `size` is 0 if there are
// none.
struct picture_sink {
    void *context;
    void (*deliver)(void *context, const struct picture_order *order, const uint8_t *jpeg,
                    size_t size);
};

struct picture_queue;

// The schema must outlive it.
struct picture_queue *picture_queue_open(const struct schema *schema, struct picture_sink sink,
                                         struct error *error);
// Flushes it first. Takes NULL.
void picture_queue_close(struct picture_queue *queue);
// Waits until every order has been delivered.
void picture_queue_flush(struct picture_queue *queue);
// Flushes it, and plans the memory for frames of `frame_bytes` that are measured at this size.
bool picture_queue_plan(struct picture_queue *queue, size_t frame_bytes, int width, int height,
                        struct error *error);

// The rest neither wait nor allocate.
// False if too many orders wait.
bool picture_queue_order(struct picture_queue *queue, const struct picture_order *order);
// Whether some order has not been given its frame.
bool picture_queue_wants_frame(const struct picture_queue *queue);
// Gives those orders their frame. With NULL, they get no picture.
void picture_queue_give_frame(struct picture_queue *queue, const struct report *report);
