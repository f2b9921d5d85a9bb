// The frames of a pipe, a command or a network camera, in real time.
//
// A pipe holds less than a frame, so a producer that is not read blocks, and its backlog grows
// where we cannot see it. Hence a thread reads all the time, into a short queue. Only the packets
// that are measured get decoded. The thread lasts as long as the layout does.
#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "base/url.h"
#include "source/driver.h"
#include "source/stream/frame_queue.h"
#include "source/stream/stream.h"

#include <math.h>
#include <sys/eventfd.h>
#include <unistd.h>

// What the reading thread reports, besides its frames.
struct live_status {
    bool corrupt;
    uint64_t dropped;
    bool ended; // the thread has ended, with the status in `ending`
    enum source_status ending;
    struct error error; // why it ended, or else what was wrong with the last corrupt frame
};

struct live_stream {
    struct source source;
    struct jpeg jpeg;
    struct frame_queue queue;
    int pending_fd; // the thread has put a frame in the queue, or changed `pending`
    int room_fd;    // a frame has been taken from the queue
    int stop_fd;
    pthread_t thread;
    bool running;
    // When the rate is limited, the frame time at which the next frame is wanted.
    double due;

    // Owned by the thread while it runs.
    struct stream stream;
    uint64_t number; // of the next frame, whole or not
    bool outdated;   // the packet being read was scanned before the request changed

    pthread_mutex_t lock; // guards `pending`
    struct live_status pending;
};

static void await_room(struct live_stream *live)
{
    struct pollfd fds[] = {
        {.fd = live->room_fd, .events = POLLIN},
        {.fd = live->stop_fd, .events = POLLIN},
    };
    while (!fds[1].revents) {
        const double until = frame_queue_full_until(&live->queue);
        if (until <= clock_monotonic()) {
            return;
        }
        source_poll(fds, COUNT_OF(fds), until);
        eventfd_read(live->room_fd, &(eventfd_t){0});
    }
}

static enum source_status read_frame(struct live_stream *live, struct error *error)
{
    enum source_status status = stream_next(&live->stream, INFINITY, error);
    if (status != SOURCE_FRAME) {
        return status;
    }
    struct queued_frame *frame = &live->queue.filling;
    const bool fits = live->stream.packet.body <= live->queue.body_bytes;
    frame->packet = live->stream.packet;
    frame->timing = stream_timing(&live->stream, live->number);
    status = stream_take(&live->stream, fits ? frame->body : NULL, INFINITY, error);
    frame->timing.arrival = clock_monotonic();
    if (status == SOURCE_FRAME && !fits) {
        error_set(error, EX_DATAERR, "a frame is larger than any picture of its size can be");
        return SOURCE_CORRUPT;
    }
    return status;
}

// Hands the result of a read to the frame loop. Returns whether the thread should keep reading.
static bool report_read(struct live_stream *live, enum source_status status,
                        const struct error *error)
{
    struct live_status *pending = &live->pending;
    const bool ended = status != SOURCE_FRAME && status != SOURCE_CORRUPT;
    pthread_mutex_lock(&live->lock);
    if (status == SOURCE_FRAME && live->outdated) {
        pending->dropped++;
    } else if (status == SOURCE_FRAME) {
        frame_queue_put(&live->queue, live->queue.filling.timing.arrival);
    } else if (status == SOURCE_CORRUPT) {
        pending->dropped++;
        pending->corrupt = true;
        pending->error = *error;
    } else if (status == SOURCE_FAILED) {
        pending->corrupt = false;
        pending->error = *error;
    }
    if (!ended) {
        live->number++;
        live->outdated = false;
    }
    pending->ended = ended;
    pending->ending = status;
    pthread_mutex_unlock(&live->lock);
    eventfd_write(live->pending_fd, 1);
    return !ended;
}

static void *read_frames(void *context)
{
    struct live_stream *live = context;
    struct error error = {0};
    enum source_status status;
    do {
        await_room(live);
        status = read_frame(live, &error);
    } while (report_read(live, status, &error));
    return NULL;
}

static bool resume_thread(struct live_stream *live, struct error *error)
{
    live->stream.reader.wake_fd = live->stop_fd;
    live->running = thread_start(&live->thread, "source", read_frames, live, error);
    return live->running;
}

static bool start_thread(struct live_stream *live, struct error *error)
{
    if (!frame_queue_plan(&live->queue, stream_largest_body(&live->stream),
                          live->source.request.every_frame, error)) {
        return false;
    }
    live->source.info.bytes += frame_queue_bytes(&live->queue);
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

// The most frames a second that are wanted of a network camera, or 0 for all.
static double rate_limit(const struct live_stream *live)
{
    const struct source_request *request = &live->source.request;
    if (request->path && url_is(request->path)) {
        return request->settings->fps;
    }
    return 0;
}

// Gives the taken frame its time. A late one waits a moment first, to see if it starts a burst.
static double place_taken(struct live_stream *live)
{
    const struct frame_timing *timing = &live->queue.taken.timing;
    double until = timing->arrival;
    if (live->source.request.every_frame) {
        until += frame_clock_lookahead(&live->source.clock, timing);
    }
    while (!frame_queue_look_ahead(&live->queue) && clock_monotonic() < until) {
        clock_sleep(live->pending_fd, until);
        eventfd_read(live->pending_fd, &(eventfd_t){0});
    }
    return frame_clock_place(&live->source.clock, timing);
}

// Takes the next frame that is due, and returns false if there is none. Frames that are passed over
// to keep to source.fps were never wanted, so they do not count as dropped.
static bool take_frame(struct live_stream *live, struct frame *frame)
{
    const double limit = rate_limit(live);
    uint64_t overtaken;
    while (frame_queue_take(&live->queue, &overtaken)) {
        eventfd_write(live->room_fd, 1);
        frame->time = place_taken(live);
        if (limit == 0) {
            live->source.dropped += overtaken;
            return true;
        }
        // Half an interval of slack lets a camera at just the rate asked for keep every frame.
        const double intervals_late = (frame->time - live->due) * limit;
        if (intervals_late >= -0.5) {
            live->source.dropped += MIN(overtaken, (uint64_t)MAX(intervals_late, 0));
            live->due = MAX(live->due, frame->time) + 1 / limit;
            return true;
        }
    }
    return false;
}

// Takes a frame, or else whatever else is pending, or returns SOURCE_WAITING.
static enum source_status take_pending(struct live_stream *live, struct frame *frame,
                                       struct error *error)
{
    // This is read first, so that no frame that came before the ending is left in the queue.
    struct live_status *pending = &live->pending;
    pthread_mutex_lock(&live->lock);
    const bool has_news = pending->corrupt || pending->ended;
    live->source.dropped += pending->dropped;
    pending->dropped = 0;
    pthread_mutex_unlock(&live->lock);
    if (take_frame(live, frame)) {
        return SOURCE_FRAME;
    }
    if (!has_news) {
        return SOURCE_WAITING;
    }

    pthread_mutex_lock(&live->lock);
    const enum source_status status = pending->corrupt ? SOURCE_CORRUPT : pending->ending;
    pending->corrupt = false;
    *error = pending->error;
    pthread_mutex_unlock(&live->lock);
    return status;
}

static enum source_status await_pending(struct live_stream *live, double deadline,
                                        struct frame *frame, struct error *error)
{
    struct pollfd fds[] = {
        {.fd = live->pending_fd, .events = POLLIN},
        {.fd = live->source.request.wake_fd, .events = POLLIN},
    };
    for (bool waited = false;; waited = true) {
        source_poll(fds, COUNT_OF(fds), waited ? deadline : 0);
        if (fds[1].revents) {
            return SOURCE_WAITING;
        }
        eventfd_read(live->pending_fd, &(eventfd_t){0});
        const enum source_status status = take_pending(live, frame, error);
        if (status != SOURCE_WAITING || clock_monotonic() >= deadline) {
            return status;
        }
    }
}

static void describe(struct live_stream *live)
{
    struct source_info *info = &live->source.info;
    stream_describe(&live->stream, info);
    info->fps_guessed = live->stream.scanner.fps == 0 && live->source.request.settings->fps == 0;
    if (rate_limit(live) > 0) {
        info->fps = MIN(info->fps, rate_limit(live));
    }
}

static enum source_status live_read(struct source *source, uint8_t *staging, double deadline,
                                    struct frame *frame, struct error *error)
{
    struct live_stream *live = (struct live_stream *)source;
    enum source_status status;
    if (live->running || live->pending.ended) {
        status = await_pending(live, deadline, frame, error);
        if (live->running &&
            (status == SOURCE_LAYOUT || status == SOURCE_END || status == SOURCE_FAILED)) {
            join_thread(live);
        }
    } else {
        status = stream_next(&live->stream, deadline, error);
        if (status == SOURCE_CORRUPT) {
            source->dropped++;
        }
    }
    if (status == SOURCE_LAYOUT) {
        describe(live);
        if (!start_thread(live, error)) {
            return SOURCE_FAILED;
        }
        return SOURCE_LAYOUT;
    }
    if (live->stream.repeats) {
        source->info.fps = source_picture_fps(source->request.settings);
        source->restarts = true;
    }
    if (status != SOURCE_FRAME) {
        return status;
    }
    const struct queued_frame *taken = &live->queue.taken;
    if (!packet_unpack(&taken->packet, &live->jpeg, taken->body, staging, error)) {
        source->dropped++;
        return SOURCE_CORRUPT;
    }
    return SOURCE_FRAME;
}

static bool live_open(struct source *source, struct error *error)
{
    struct live_stream *live = (struct live_stream *)source;
    pthread_mutex_init(&live->lock, NULL);
    frame_queue_init(&live->queue);
    live->pending_fd = thread_event(error);
    live->room_fd = thread_event(error);
    live->stop_fd = thread_event(error);
    if (live->pending_fd < 0 || live->room_fd < 0 || live->stop_fd < 0) {
        return false;
    }
    return stream_open(&live->stream, &source->request, error);
}

static void update_depth(struct live_stream *live)
{
    struct source *source = &live->source;
    struct error error;
    source->info.bytes -= frame_queue_bytes(&live->queue);
    if (!frame_queue_set_depth(&live->queue, source->request.every_frame, &error)) {
        log_warning("frames that come in bursts will be dropped: %s", error.message);
    }
    source->info.bytes += frame_queue_bytes(&live->queue);
}

// The thread is stopped wherever it is, even in the middle of a frame, and resumes from there.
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
        live->pending.dropped += frame_queue_clear(&live->queue);
    }
    source->request = *request;
    live->stream.reader.command.words = &request->settings->command;
    if (live->stream.scanner.fps == 0) {
        source->info.fps = source_fps(request->settings);
        source->info.fps_guessed = request->settings->fps == 0;
    }
    if (was_running) {
        update_depth(live);
    }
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
    frame_queue_free(&live->queue);
    close(live->pending_fd);
    close(live->room_fd);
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
