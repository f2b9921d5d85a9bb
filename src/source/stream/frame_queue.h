// Hands a live stream's packets from the thread that reads them to the frame loop.
//
// Usually the queue holds only the newest frame. If every frame is wanted it holds a few, and makes
// the reader wait for room, so that a whole burst is measured. That lasts only while the frame loop
// catches up now and then: a loop that is too slow gets the newest frame, and never lags behind.
//
// One producer thread puts frames in, and one consumer takes them out. Only the consumer may call
// the functions that plan, resize, clear or free the queue, and only while the producer is stopped.
#pragma once

#include "source/backlog.h"
#include "source/format/container.h"
#include "source/frame_clock.h"

#include <pthread.h>

enum { FRAME_QUEUE_DEPTH = 3 };

struct queued_frame {
    struct packet packet;
    struct frame_timing timing;
    uint8_t *body;
};

struct frame_queue {
    struct queued_frame filling; // owned by the producer
    struct queued_frame taken;   // owned by the consumer
    size_t body_bytes;           // the room in each body
    int depth;                   // how many frames may wait

    pthread_mutex_t lock; // guards the members below
    // Oldest first. Those beyond `count` are spare bodies.
    struct queued_frame waiting[FRAME_QUEUE_DEPTH];
    int count;
    uint64_t overtaken; // frames dropped in favour of newer ones since the last take
    struct backlog backlog;
};

void frame_queue_init(struct frame_queue *queue);
void frame_queue_free(struct frame_queue *queue);
// Empties the queue, and makes room for bodies of this size.
bool frame_queue_plan(struct frame_queue *queue, size_t body_bytes, bool every_frame,
                      struct error *error);
// Changes the depth, and keeps the body size and the waiting frames. If memory is short, the depth
// stays as it was.
bool frame_queue_set_depth(struct frame_queue *queue, bool every_frame, struct error *error);
// Drops the waiting frames, and returns how many there were.
int frame_queue_clear(struct frame_queue *queue);
size_t frame_queue_bytes(const struct frame_queue *queue);

// The monotonic time until which the producer should wait for room. It lies in the past if there is
// no need to wait.
double frame_queue_full_until(struct frame_queue *queue);
// Puts `filling` in, and gives it another body. `now` is monotonic.
void frame_queue_put(struct frame_queue *queue, double now);
// Moves the oldest frame to `taken`, and says how many were overtaken before it. False if empty.
bool frame_queue_take(struct frame_queue *queue, uint64_t *overtaken);
// Copies the stamp and arrival of the next waiting frame into `taken`. False if there is none yet.
bool frame_queue_look_ahead(struct frame_queue *queue);
