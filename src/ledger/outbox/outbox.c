#include "ledger/outbox/outbox_private.h"

#include "report/message.h"

#include <sys/eventfd.h>

enum { HEAD_BYTES = 192 }; // enough for the JSON before a message's own text

uint64_t outbox_day_bytes(size_t summary_bytes, double interval)
{
    const double day = 86400, event_bytes = 192;
    const double bytes =
        (ceil(day / interval) + 1) * (double)(summary_bytes + OUTBOX_RECORD_BYTES) +
        day * event_bytes;
    // A full spool drops a whole file at a time, and the remaining files must still hold a day.
    return (uint64_t)(bytes * SPOOL_PARTS / (SPOOL_PARTS - 2));
}

struct outbox *outbox_open(uint64_t limit, struct telemetry *telemetry,
                           void (*wake_disk)(void *context), void *context)
{
    struct arena arena = {0};
    struct outbox *outbox = arena_alloc(&arena, sizeof *outbox);
    if (!outbox) {
        return NULL;
    }
    *outbox = (struct outbox){
        .telemetry = telemetry,
        .wake_disk = wake_disk,
        .context = context,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .limit = limit,
        .sender_fd = -1,
        .taken = arena_reserve(&arena, OUTBOX_MESSAGE_BYTES),
        .disk.message = arena_reserve(&arena, OUTBOX_MESSAGE_BYTES),
        .disk.sync_time = INFINITY,
    };
    char *json = arena_reserve(&arena, HEAD_BYTES + OUTBOX_MAX_PAYLOAD);
    queue_init(&outbox->queues[OUTBOX_SUMMARY], OUTBOX_SUMMARY, CLAMP(limit, MIB, 4 * MIB), &arena);
    queue_init(&outbox->queues[OUTBOX_EVENT], OUTBOX_EVENT, MIB, &arena);
    event_pictures_init(&outbox->pictures, &arena);
    if (arena.failed) {
        arena_free(&arena);
        return NULL;
    }
    outbox->arena = arena;
    outbox->json = text_over(json, HEAD_BYTES + OUTBOX_MAX_PAYLOAD);
    boots_init(&outbox->boots);
    outbox->disk.boots = outbox->boots;
    return outbox;
}

void outbox_close(struct outbox *outbox)
{
    if (!outbox) {
        return;
    }
    if (outbox->disk.spool_is_open) {
        spool_close(&outbox->disk.spool);
    }
    struct arena arena = outbox->arena;
    arena_free(&arena);
}

// Events that are only to be recorded wait for no broker.
static uint64_t count_unsaved(struct outbox *outbox)
{
    const uint64_t events = queue_fresh_count(&outbox->queues[OUTBOX_EVENT]);
    return queue_fresh_count(&outbox->queues[OUTBOX_SUMMARY]) + (outbox->publishing ? events : 0);
}

static uint64_t count_all(struct outbox *outbox)
{
    uint64_t depth = count_unsaved(outbox);
    for (struct queue *queue = outbox->queues; queue < outbox->queues + OUTBOX_KINDS; queue++) {
        depth += queue_depth(queue) - queue_fresh_count(queue);
    }
    return depth;
}

void outbox_note_change(struct outbox *outbox, bool news)
{
    outbox->telemetry->outbox_depth = count_all(outbox);
    if (news && outbox->sender_fd >= 0) {
        eventfd_write(outbox->sender_fd, 1);
    }
}

void outbox_configure(struct outbox *outbox, uint64_t limit, bool publishing)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->limit = limit;
    outbox->publishing = publishing;
    pthread_mutex_unlock(&outbox->lock);
}

struct message_stamp outbox_stamp(struct outbox *outbox, uint64_t run, uint64_t seq)
{
    pthread_mutex_lock(&outbox->lock);
    const struct message_stamp stamp = boots_stamp(&outbox->boots, run, seq);
    pthread_mutex_unlock(&outbox->lock);
    return stamp;
}

static void push(struct outbox *outbox, const struct outbox_message *message)
{
    const uint64_t dropped = ring_push(&outbox->queues[message->kind].fresh, outbox->publishing,
                                       message, outbox_message_bytes(message));
    if (outbox->publishing) {
        outbox->drops += dropped;
    }
    outbox_note_change(outbox, true);
    outbox->wake_disk(outbox->context);
}

void outbox_add(struct outbox *outbox, const struct outbox_message *message)
{
    pthread_mutex_lock(&outbox->lock);
    if (outbox->publishing || message->kind == OUTBOX_EVENT) {
        push(outbox, message);
    }
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_expect_picture(struct outbox *outbox, enum outbox_picture kind,
                           const struct message_stamp *stamp)
{
    outbox->pictures.run = stamp->run;
    picture_shelf_expect(&outbox->pictures.shelves[kind], stamp->seq);
}

void outbox_add_picture(struct outbox *outbox, enum outbox_picture kind, uint64_t seq,
                        const uint8_t *jpeg, size_t size)
{
    picture_shelf_put(&outbox->pictures.shelves[kind], seq, jpeg, size);
    pthread_mutex_lock(&outbox->lock);
    outbox_note_change(outbox, true);
    outbox->wake_disk(outbox->context);
    pthread_mutex_unlock(&outbox->lock);
}

uint64_t outbox_event_id(struct outbox *outbox, const struct message_stamp *stamp)
{
    pthread_mutex_lock(&outbox->lock);
    const struct id_range written = outbox->written;
    pthread_mutex_unlock(&outbox->lock);
    if (stamp->run != written.run || stamp->seq < written.first_seq ||
        stamp->seq >= written.first_seq + written.count) {
        return 0;
    }
    return written.first_id + (stamp->seq - written.first_seq);
}

uint64_t outbox_depth(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    const uint64_t depth = count_all(outbox);
    pthread_mutex_unlock(&outbox->lock);
    return depth;
}

uint64_t outbox_unsaved(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    const uint64_t unsaved = count_unsaved(outbox);
    pthread_mutex_unlock(&outbox->lock);
    return unsaved;
}

void outbox_set_sender(struct outbox *outbox, int wake_fd)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->sender_fd = wake_fd;
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_set_outlook(struct outbox *outbox, struct outbox_outlook outlook)
{
    pthread_mutex_lock(&outbox->lock);
    outbox->outlook = outlook;
    pthread_mutex_unlock(&outbox->lock);
}

// A stored event is loaded only once its picture is ready. An event that is sent straight from
// memory must wait for its picture here.
static bool awaits_picture(struct outbox *outbox, struct queue *queue)
{
    struct ring_entry entry;
    return queue->kind == OUTBOX_EVENT &&
           ring_peek(&queue->fresh, queue->next_id, &entry, outbox->taken) &&
           event_pictures_awaited(&outbox->pictures, outbox->taken);
}

static bool take_message(struct outbox *outbox, struct queue *queue, double now, bool replays)
{
    if (awaits_picture(outbox, queue)) {
        return false;
    }
    while (queue_take(queue, now, replays, outbox->taken)) {
        if (outbox->taken->kind == queue->kind || !queue->probing) {
            return true;
        }
        // This is an event among the summaries, as 0.1.0 stored them, and the broker may be
        // refusing it. Move it to the event queue, so that it does not hold up the summaries.
        push(outbox, outbox->taken);
        queue_settle(queue, OUTBOX_DONE, now);
    }
    return false;
}

// The id of the event that was taken last, or 0 if it is not in the database.
static uint64_t taken_event_id(const struct queue *queue)
{
    const struct ticket *ticket = &queue->flight[queue->flight_count - 1];
    return queue->kind == OUTBOX_EVENT && ticket->stored ? ticket->number : 0;
}

bool outbox_take(struct outbox *outbox, enum outbox_kind kind, double now, bool replays,
                 struct outbox_payload *payload)
{
    struct outbox_message *message = outbox->taken;
    pthread_mutex_lock(&outbox->lock);
    if (!take_message(outbox, &outbox->queues[kind], now, replays)) {
        pthread_mutex_unlock(&outbox->lock);
        return false;
    }
    const double time = boots_date(&outbox->boots, &message->stamp);
    const uint64_t id = taken_event_id(&outbox->queues[kind]);
    pthread_mutex_unlock(&outbox->lock);

    if (kind == OUTBOX_EVENT && id == 0) {
        event_pictures_attach(&outbox->pictures, message);
    }
    text_clear(&outbox->json);
    if (!isnan(time)) {
        message_head(&outbox->json, message->stamp.run, message->stamp.seq, time);
        if (message->kind == OUTBOX_EVENT) {
            message_event_id(&outbox->json, id);
        }
    }
    text_bytes(&outbox->json, message->text, message->length);
    *payload = (struct outbox_payload){
        .kind = message->kind,
        .json = outbox->json.data,
        .size = outbox->json.length,
        .time = time,
        .picture = (const uint8_t *)message->text + message->length,
        .picture_size = message->picture_size,
    };
    return true;
}

bool outbox_has_events(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    const bool has_events = queue_has_more(&outbox->queues[OUTBOX_EVENT]);
    pthread_mutex_unlock(&outbox->lock);
    return has_events;
}

void outbox_settle(struct outbox *outbox, enum outbox_kind kind, enum outbox_result result,
                   double now)
{
    struct queue *queue = &outbox->queues[kind];
    pthread_mutex_lock(&outbox->lock);
    if (result == OUTBOX_TOO_LARGE && queue->void_count == 0) {
        outbox->telemetry->outbox_dropped++;
    }
    const uint64_t released = queue->released;
    queue_settle(queue, result, now);
    outbox_note_change(outbox, false);
    if (queue->released != released) {
        outbox->wake_disk(outbox->context);
    }
    pthread_mutex_unlock(&outbox->lock);
}

void outbox_rewind(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    queue_rewind(&outbox->queues[OUTBOX_SUMMARY]);
    queue_rewind(&outbox->queues[OUTBOX_EVENT]);
    pthread_mutex_unlock(&outbox->lock);
}

double outbox_wake_time(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    const double time = fmin(queue_wake_time(&outbox->queues[OUTBOX_SUMMARY]),
                             queue_wake_time(&outbox->queues[OUTBOX_EVENT]));
    pthread_mutex_unlock(&outbox->lock);
    return time;
}
