// The newest frame of a pipe, a command or a network camera.
//
// A pipe holds less than a frame, so a producer that is not read blocks, and its backlog grows
// where we cannot see it. Hence a thread reads all the time, and keeps the newest packet. Only the
// packets that are measured get decoded. The thread lasts as long as the layout does.
#include "base/clock.h"
#include "base/thread.h"
#include "base/url.h"
#include "source/driver.h"
#include "source/stream/stream.h"

#include <math.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { SLOTS = 3 };

struct slot {
    struct packet packet;
    uint8_t *body;
    double time;
};

// What the thread has to tell.
struct live_status {
    bool fresh; // the `newest` slot
    bool corrupt;
    uint64_t dropped, overtaken;
    bool ended; // the thread, with this status:
    enum source_status ending;
    struct error error; // of the ending, or else of the last corrupt frame
};

struct live_stream {
    struct source source;
    struct jpeg jpeg;
    uint8_t *bodies;
    size_t body_capacity;
    struct slot in_use;
    int pending_fd, stop_fd;
    pthread_t thread;
    bool running;
    double due; // the soonest for the next frame, where a network camera is thinned out

    // The thread's own, while it runs.
    struct stream stream;
    struct slot filling;
    bool outdated; // that packet was scanned under an earlier request

    pthread_mutex_t lock; // of the rest
    struct slot newest;
    struct live_status pending;
};

static void swap_slots(struct slot *a, struct slot *b)
{
    const struct slot spare = *a;
    *a = *b;
    *b = spare;
}

static enum source_status fill_slot(struct live_stream *live, struct error *error)
{
    enum source_status status = stream_next(&live->stream, INFINITY, error);
    if (status != SOURCE_FRAME) {
        return status;
    }
    live->filling.packet = live->stream.packet;
    const bool fits = live->stream.packet.body <= live->body_capacity;
    status = stream_take(&live->stream, fits ? live->filling.body : NULL, INFINITY, error);
    live->filling.time = clock_monotonic();
    if (status == SOURCE_FRAME && !fits) {
        error_set(error, EX_DATAERR, "a frame is larger than any picture of its size can be");
        return SOURCE_CORRUPT;
    }
    return status;
}

static void *drain(void *context)
{
    struct live_stream *live = context;
    struct live_status *pending = &live->pending;
    struct error error = {0};
    for (bool ended = false; !ended;) {
        const enum source_status status = fill_slot(live, &error);
        ended = status != SOURCE_FRAME && status != SOURCE_CORRUPT;
        pthread_mutex_lock(&live->lock);
        if (status == SOURCE_FRAME && live->outdated) {
            pending->dropped++;
        } else if (status == SOURCE_FRAME) {
            swap_slots(&live->filling, &live->newest);
            pending->overtaken += pending->fresh;
            pending->fresh = true;
        } else if (status == SOURCE_CORRUPT) {
            pending->dropped++;
            pending->corrupt = true;
            pending->error = error;
        } else if (status == SOURCE_FAILED) {
            pending->corrupt = false;
            pending->error = error;
        }
        live->outdated &= ended;
        pending->ended = ended;
        pending->ending = status;
        pthread_mutex_unlock(&live->lock);
        eventfd_write(live->pending_fd, 1);
    }
    return NULL;
}

static bool resume_thread(struct live_stream *live, struct error *error)
{
    live->stream.reader.wake_fd = live->stop_fd;
    return live->running = thread_start(&live->thread, "source", drain, live, error);
}

static bool start_thread(struct live_stream *live, struct error *error)
{
    const size_t capacity = round_up((int)stream_largest_body(&live->stream), 64);
    free(live->bodies);
    live->bodies = calloc(SLOTS, capacity);
    if (!live->bodies) {
        return error_set(error, EX_OSERR, "out of memory; use smaller frames");
    }
    live->body_capacity = capacity;
    live->filling.body = live->bodies;
    live->newest.body = live->bodies + capacity;
    live->in_use.body = live->bodies + 2 * capacity;
    live->source.info.bytes += SLOTS * capacity;
    live->pending = (struct live_status){0};

    return resume_thread(live, error);
}

static void join_thread(struct live_stream *live)
{
    eventfd_write(live->stop_fd, 1);
    pthread_join(live->thread, NULL);
    eventfd_read(live->stop_fd, &(eventfd_t){0});
    live->running = false;
    live->stream.reader.wake_fd = live->source.request.wake_fd;
}

// Whether frames are passed over on purpose, to keep to source.fps.
static bool is_thinned(const struct live_stream *live)
{
    const struct source_request *request = &live->source.request;
    return request->path && url_is(request->path) && request->settings->fps > 0 &&
           live->source.info.fps >= request->settings->fps;
}

// Takes the most urgent of what is pending, or returns SOURCE_WAITING.
static enum source_status take_pending(struct live_stream *live, struct error *error)
{
    struct live_status *pending = &live->pending;
    enum source_status status = SOURCE_WAITING;
    pthread_mutex_lock(&live->lock);
    live->source.dropped += pending->dropped + (is_thinned(live) ? 0 : pending->overtaken);
    pending->dropped = pending->overtaken = 0;
    if (pending->fresh) {
        swap_slots(&live->newest, &live->in_use);
        pending->fresh = false;
        status = SOURCE_FRAME;
    } else if (pending->corrupt || pending->ended) {
        status = pending->corrupt ? SOURCE_CORRUPT : pending->ending;
        pending->corrupt = false;
        *error = pending->error;
    }
    pthread_mutex_unlock(&live->lock);
    return status;
}

static enum source_status await_pending(struct live_stream *live, double deadline,
                                        struct error *error)
{
    struct pollfd fds[] = {
        {.fd = live->pending_fd, .events = POLLIN},
        {.fd = live->source.request.wake_fd, .events = POLLIN},
    };
    for (bool waited = false;; waited = true) {
        const bool ready = source_poll(fds, COUNT_OF(fds), waited ? deadline : 0);
        if (fds[1].revents) {
            return SOURCE_WAITING;
        }
        eventfd_t count;
        eventfd_read(live->pending_fd, &count);
        const enum source_status status = take_pending(live, error);
        if (status != SOURCE_WAITING || (waited && !ready)) {
            return status;
        }
    }
}

static enum source_status live_read(struct source *source, uint8_t *staging, double deadline,
                                    struct frame *frame, struct error *error)
{
    struct live_stream *live = (struct live_stream *)source;
    if (live->due > clock_monotonic() && !source_sleep(source, live->due, deadline)) {
        return SOURCE_WAITING;
    }
    enum source_status status;
    if (live->running || live->pending.ended) {
        status = await_pending(live, deadline, error);
        if (live->running &&
            (status == SOURCE_LAYOUT || status == SOURCE_END || status == SOURCE_FAILED)) {
            join_thread(live);
        }
    } else {
        status = stream_next(&live->stream, deadline, error);
        source->dropped += status == SOURCE_CORRUPT;
    }
    if (status == SOURCE_LAYOUT) {
        stream_describe(&live->stream, &source->info);
        if (is_thinned(live)) {
            source->info.fps = source->request.settings->fps;
        }
        return start_thread(live, error) ? SOURCE_LAYOUT : SOURCE_FAILED;
    }
    if (live->stream.repeats) {
        source->info.fps = source_picture_fps(source->request.settings);
        source->restarts = true;
    }
    if (status != SOURCE_FRAME) {
        return status;
    }
    live->due = is_thinned(live) ? source_next_due(source, live->due) : 0;
    frame->time = live->in_use.time;
    if (!packet_unpack(&live->in_use.packet, &live->jpeg, live->in_use.body, staging, error)) {
        source->dropped++;
        return SOURCE_CORRUPT;
    }
    return SOURCE_FRAME;
}

static bool live_open(struct source *source, struct error *error)
{
    struct live_stream *live = (struct live_stream *)source;
    pthread_mutex_init(&live->lock, NULL);
    live->pending_fd = thread_event(error);
    live->stop_fd = thread_event(error);
    return live->pending_fd >= 0 && live->stop_fd >= 0 &&
           stream_open(&live->stream, &source->request, error);
}

// The thread stops where it is, even within a frame, and goes on from there.
static void live_update(struct source *source, const struct source_request *request)
{
    struct live_stream *live = (struct live_stream *)source;
    const bool was_running = live->running;
    if (was_running) {
        join_thread(live);
    }
    if (request->colour != source->request.colour ||
        request->settings->range != source->request.settings->range ||
        request->settings->matrix != source->request.settings->matrix) {
        live->outdated = live->stream.pending;
        live->pending.dropped += live->pending.fresh;
        live->pending.fresh = false;
    }
    source->request = *request;
    live->stream.reader.command.words = &request->settings->command;
    source->info.fps =
        live->stream.scanner.fps > 0 ? source->info.fps : source_fps(request->settings);
    if (was_running && live->pending.ending == SOURCE_WAITING) {
        live->pending.ended = false;
        if (!resume_thread(live, &live->pending.error)) {
            live->pending = (struct live_status){
                .ended = true, .ending = SOURCE_FAILED, .error = live->pending.error};
        }
    }
}

static void live_close(struct source *source)
{
    struct live_stream *live = (struct live_stream *)source;
    if (live->running) {
        join_thread(live);
    }
    stream_close(&live->stream);
    jpeg_close(&live->jpeg);
    free(live->bodies);
    close(live->pending_fd);
    close(live->stop_fd);
    pthread_mutex_destroy(&live->lock);
}

const struct source_driver live_driver = {
    .size = sizeof(struct live_stream),
    .open = live_open,
    .read = live_read,
    .update = live_update,
    .close = live_close,
};
