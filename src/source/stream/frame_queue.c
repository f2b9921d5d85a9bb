#include "source/stream/frame_queue.h"

#include <math.h>
#include <stdlib.h>

void frame_queue_init(struct frame_queue *queue)
{
    *queue = (struct frame_queue){0};
    pthread_mutex_init(&queue->lock, NULL);
}

static void free_body(struct queued_frame *frame)
{
    free(frame->body);
    frame->body = NULL;
}

static void free_bodies(struct frame_queue *queue)
{
    free_body(&queue->filling);
    free_body(&queue->taken);
    for (int i = 0; i < FRAME_QUEUE_DEPTH; i++) {
        free_body(&queue->waiting[i]);
    }
}

void frame_queue_free(struct frame_queue *queue)
{
    free_bodies(queue);
    pthread_mutex_destroy(&queue->lock);
}

static bool allocate_body(const struct frame_queue *queue, struct queued_frame *frame,
                          struct error *error)
{
    if (!frame->body) {
        frame->body = calloc(1, queue->body_bytes);
    }
    if (!frame->body) {
        return error_set(error, EX_OSERR, "out of memory; use smaller frames");
    }
    return true;
}

bool frame_queue_set_depth(struct frame_queue *queue, bool every_frame, struct error *error)
{
    const int depth = every_frame ? FRAME_QUEUE_DEPTH : 1;
    for (int i = 0; i < depth; i++) {
        if (!allocate_body(queue, &queue->waiting[i], error)) {
            return false;
        }
    }
    queue->depth = depth;
    return true;
}

bool frame_queue_plan(struct frame_queue *queue, size_t body_bytes, bool every_frame,
                      struct error *error)
{
    free_bodies(queue);
    queue->body_bytes = body_bytes;
    queue->count = 0;
    queue->backlog = (struct backlog){0};
    return allocate_body(queue, &queue->filling, error) &&
           allocate_body(queue, &queue->taken, error) &&
           frame_queue_set_depth(queue, every_frame, error);
}

int frame_queue_clear(struct frame_queue *queue)
{
    const int count = queue->count;
    queue->count = 0;
    return count;
}

size_t frame_queue_bytes(const struct frame_queue *queue)
{
    return (2 + (size_t)queue->depth) * queue->body_bytes;
}

static void swap_frames(struct queued_frame *a, struct queued_frame *b)
{
    const struct queued_frame spare = *a;
    *a = *b;
    *b = spare;
}

// Its body becomes the first spare one, so that a queue that never fills touches few pages.
static void remove_oldest(struct frame_queue *queue)
{
    queue->count--;
    for (int i = 0; i < queue->count; i++) {
        swap_frames(&queue->waiting[i], &queue->waiting[i + 1]);
    }
}

double frame_queue_full_until(struct frame_queue *queue)
{
    double until = -INFINITY;
    pthread_mutex_lock(&queue->lock);
    if (queue->depth > 1 && queue->count >= queue->depth) {
        until = queue->backlog.allowed_until;
    }
    pthread_mutex_unlock(&queue->lock);
    return until;
}

void frame_queue_put(struct frame_queue *queue, double now)
{
    pthread_mutex_lock(&queue->lock);
    int depth = 1;
    if (backlog_may_grow(&queue->backlog, now)) {
        depth = queue->depth;
    }
    while (queue->count >= depth) {
        remove_oldest(queue);
        queue->overtaken++;
    }
    swap_frames(&queue->filling, &queue->waiting[queue->count++]);
    pthread_mutex_unlock(&queue->lock);
}

bool frame_queue_take(struct frame_queue *queue, uint64_t *overtaken)
{
    pthread_mutex_lock(&queue->lock);
    const bool found = queue->count > 0;
    if (found) {
        swap_frames(&queue->taken, &queue->waiting[0]);
        remove_oldest(queue);
        *overtaken = queue->overtaken;
        queue->overtaken = 0;
    } else {
        backlog_clear(&queue->backlog);
    }
    pthread_mutex_unlock(&queue->lock);
    return found;
}

bool frame_queue_look_ahead(struct frame_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const bool found = queue->count > 0;
    if (found) {
        queue->taken.timing.next_stamp = queue->waiting[0].timing.stamp;
        queue->taken.timing.next_arrival = queue->waiting[0].timing.arrival;
    }
    pthread_mutex_unlock(&queue->lock);
    return found;
}
