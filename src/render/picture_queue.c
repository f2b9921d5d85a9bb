#include "render/picture_queue.h"

#include "base/log.h"
#include "base/thread.h"

#include <stdlib.h>

enum { MAX_ORDERS = 512 };
// As many frames may wait as fit these bytes, within the two limits.
enum { WAITING_BYTES = 32 * MIB, FEWEST_FRAMES = 4, MOST_FRAMES = 32 };

struct waiting_frame {
    struct moment moment;
    int orders; // that still need it; under the lock
};

struct queued_order {
    struct picture_order order;
    struct waiting_frame *frame; // NULL if it is to have no picture
};

struct picture_queue {
    const struct schema *schema;
    struct picture_sink sink;
    pthread_t thread;
    struct log_repeat overload_warning, paint_warning;

    // These change only while no order waits.
    struct arena arena;
    struct event_painter painter;
    struct waiting_frame frames[MOST_FRAMES];
    int frame_count;

    // Counts of orders: those before `delivered` are done, and those before `ready` have their
    // frame. Only the caller changes `added` and `ready`.
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t delivered, ready, added;
    bool closing;
    struct queued_order orders[MAX_ORDERS];
};

static void deliver(struct picture_queue *queue, const struct queued_order *queued)
{
    const struct picture_order *order = &queued->order;
    struct event_painter *painter = &queue->painter;
    struct error error;
    size_t size = 0;
    if (queued->frame) {
        if (event_painter_paint(painter, &queued->frame->moment, order->purpose, &order->focus,
                                &error)) {
            size = painter->writer.size;
        } else {
            log_warning_once(&queue->paint_warning, "%s", error.message);
        }
    }
    queue->sink.deliver(queue->sink.context, order, painter->writer.bytes, size);
}

static void *run(void *argument)
{
    struct picture_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        if (queue->delivered == queue->ready) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        const struct queued_order *queued = &queue->orders[queue->delivered % MAX_ORDERS];
        pthread_mutex_unlock(&queue->lock);
        deliver(queue, queued);
        pthread_mutex_lock(&queue->lock);
        if (queued->frame) {
            queued->frame->orders--;
        }
        queue->delivered++;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

struct picture_queue *picture_queue_open(const struct schema *schema, struct picture_sink sink,
                                         struct error *error)
{
    struct picture_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        error_no_memory(error);
        return NULL;
    }
    queue->schema = schema;
    queue->sink = sink;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    if (!thread_start(&queue->thread, "pictures", run, queue, error)) {
        free(queue);
        return NULL;
    }
    return queue;
}

void picture_queue_flush(struct picture_queue *queue)
{
    picture_queue_give_frame(queue, NULL);
    pthread_mutex_lock(&queue->lock);
    while (queue->delivered < queue->ready) {
        pthread_cond_wait(&queue->changed, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
}

static void free_plan(struct picture_queue *queue)
{
    event_painter_close(&queue->painter);
    arena_free(&queue->arena);
    queue->arena = (struct arena){0};
    queue->frame_count = 0;
}

void picture_queue_close(struct picture_queue *queue)
{
    if (!queue) {
        return;
    }
    picture_queue_flush(queue);
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    free_plan(queue);
    free(queue);
}

bool picture_queue_plan(struct picture_queue *queue, size_t frame_bytes, int width, int height,
                        struct error *error)
{
    picture_queue_flush(queue);
    free_plan(queue);
    const int count = (int)CLAMP(WAITING_BYTES / frame_bytes, FEWEST_FRAMES, MOST_FRAMES);
    for (int i = 0; i < count; i++) {
        moment_plan(&queue->frames[i].moment, queue->schema, frame_bytes, &queue->arena);
    }
    if (!event_painter_open(&queue->painter, queue->schema, width, height, &queue->arena)) {
        return error_set(error, EX_OSERR,
                         "not enough memory for pictures of %d x %d frames; use a smaller size",
                         width, height);
    }
    queue->frame_count = count;
    return true;
}

static void warn_of_overload(struct picture_queue *queue)
{
    log_warning_once(&queue->overload_warning,
                     "events come faster than their pictures can be made, so some have none; give "
                     "a rule that flickers a longer delay, or use smaller frames");
}

bool picture_queue_order(struct picture_queue *queue, const struct picture_order *order)
{
    pthread_mutex_lock(&queue->lock);
    const bool has_room = queue->added - queue->delivered < MAX_ORDERS;
    pthread_mutex_unlock(&queue->lock);
    if (!has_room) {
        warn_of_overload(queue);
        return false;
    }
    queue->orders[queue->added++ % MAX_ORDERS].order = *order;
    return true;
}

bool picture_queue_wants_frame(const struct picture_queue *queue)
{
    return queue->added > queue->ready;
}

// The first that is free, so that the memory of the others is touched only in a burst.
static struct waiting_frame *find_free_frame(struct picture_queue *queue)
{
    struct waiting_frame *found = NULL;
    pthread_mutex_lock(&queue->lock);
    for (int i = 0; i < queue->frame_count && !found; i++) {
        if (queue->frames[i].orders == 0) {
            found = &queue->frames[i];
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return found;
}

static struct waiting_frame *copy_frame(struct picture_queue *queue, const struct report *report)
{
    struct waiting_frame *frame = find_free_frame(queue);
    if (!frame) {
        warn_of_overload(queue);
        return NULL;
    }
    return moment_copy(&frame->moment, report) ? frame : NULL;
}

void picture_queue_give_frame(struct picture_queue *queue, const struct report *report)
{
    if (!picture_queue_wants_frame(queue)) {
        return;
    }
    struct waiting_frame *frame = report ? copy_frame(queue, report) : NULL;
    pthread_mutex_lock(&queue->lock);
    if (frame) {
        frame->orders = (int)(queue->added - queue->ready);
    }
    for (; queue->ready < queue->added; queue->ready++) {
        queue->orders[queue->ready % MAX_ORDERS].frame = frame;
    }
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}
