// Hands a live stream's packets from the thread that reads them to the frame loop.
//
// Usually it holds only the newest. Where every frame is wanted it holds a few, and makes the
// reader wait for room, so that a burst is measured whole. It does so only for as long as the frame
// loop catches up now and then: a loop that is too slow gets the newest frame, and never lags.
//
// One thread puts and another takes. The other calls are for the taker, while no one puts.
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
    struct queued_frame filling; // the putter's own
    struct queued_frame taken;   // the taker's own
    size_t body_bytes;           // the room in each body
    int depth;                   // how many frames may wait

    pthread_mutex_t lock; // of the rest
    // Oldest first. Those beyond `count` are spare bodies.
    struct queued_frame waiting[FRAME_QUEUE_DEPTH];
    int count;
    uint64_t overtaken; // frames that gave way to newer ones, since the last was taken
    struct backlog backlog;
};

void frame_queue_init(struct frame_queue *queue);
void frame_queue_free(struct frame_queue *queue);
// Empties the queue, and makes room for bodies of this size.
bool frame_queue_plan(struct frame_queue *queue, size_t body_bytes, bool every_frame,
                      struct error *error);
// Keeps the size and the frames. If memory is short, it keeps the depth too.
bool frame_queue_set_depth(struct frame_queue *queue, bool every_frame, struct error *error);
// Drops the waiting frames, and returns how many there were.
int frame_queue_clear(struct frame_queue *queue);
size_t frame_queue_bytes(const struct frame_queue *queue);

// Until which monotonic time the putter should wait for room. It is past if there is no need to.
double frame_queue_full_until(struct frame_queue *queue);
// Puts `filling` in, and gives it another body. `now` is monotonic.
void frame_queue_put(struct frame_queue *queue, double now);
// Moves the oldest frame to `taken`, and says how many were overtaken before it. False if empty.
bool frame_queue_take(struct frame_queue *queue, uint64_t *overtaken);
// Tells `taken` of the stamp and arrival of the frame after it. False if that is not there yet.
bool frame_queue_look_ahead(struct frame_queue *queue);
