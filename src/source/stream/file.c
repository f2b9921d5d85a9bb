// Reads a stream's frames in order. It delivers all of them or, when a file is played in real time,
// each one as it falls due.
#include "base/clock.h"
#include "base/url.h"
#include "source/driver.h"
#include "source/stream/stream.h"

#include <math.h>

// If skipping overdue frames takes longer than this, playback slows down instead of catching up.
static const double max_catch_up_seconds = 0.1;
static const double retry_seconds = 0.1;

struct file {
    struct source source;
    struct stream stream;
    struct jpeg jpeg;
    uint64_t number; // of the pending frame, or else of the next
    bool placed;     // the frame clock has seen the pending frame
    double time;     // the time of the last frame that the frame clock has seen
    double retry_at; // when to retry a looped file that is being rewritten, or 0
    double start;    // the monotonic time of the timeline's zero; NAN until playing starts
};

static bool file_open(struct source *source, struct error *error)
{
    struct file *file = (struct file *)source;
    return stream_open(&file->stream, &source->request, error);
}

// An MJPEG camera has neither stamps nor a rate, so only the arrivals tell its time.
static bool is_timed_by_arrival(const struct file *file)
{
    const struct source_request *request = &file->source.request;
    return request->path && url_is(request->path) && !file->stream.packet.stamped &&
           file->stream.scanner.fps == 0 && request->settings->fps == 0;
}

static void place_pending(struct file *file)
{
    struct frame_timing timing = stream_timing(&file->stream, file->number);
    if (is_timed_by_arrival(file)) {
        timing.arrival = clock_monotonic();
    }
    file->time = frame_clock_place(&file->source.clock, &timing);
    file->placed = true;
}

static void pass_frame(struct file *file)
{
    file->number++;
    file->placed = false;
}

// The monotonic time at which the frame after the last one that was placed should fall due.
static double next_due(const struct file *file)
{
    return file->start + file->time + frame_clock_interval(&file->source.clock);
}

static bool loops(const struct file *file)
{
    return file->source.request.realtime && file->source.request.settings->loop;
}

// Another program may be rewriting the file, so a loop goes on even if the file is unreadable now.
static enum source_status play_again(struct file *file, double deadline, struct error *error)
{
    // Opened any sooner, a picture would be old by the time that it is measured.
    const double due = fmax(file->retry_at, next_due(file));
    if (!source_sleep(&file->source, due, deadline)) {
        return SOURCE_WAITING;
    }
    file->retry_at = 0;
    if (!stream_restart(&file->stream, error)) {
        return SOURCE_FAILED;
    }
    return stream_next(&file->stream, deadline, error);
}

static enum source_status next_packet(struct file *file, double deadline, struct error *error)
{
    enum source_status status = SOURCE_END;
    if (file->retry_at <= 0) {
        status = stream_next(&file->stream, deadline, error);
    }
    if (status == SOURCE_END && !file->source.delivered) {
        error_set(error, EX_DATAERR, "holds no whole frame");
        return SOURCE_FAILED;
    }
    if (status == SOURCE_END && loops(file)) {
        status = play_again(file, deadline, error);
    }
    if (status == SOURCE_FAILED && loops(file) && file->source.delivered) {
        file->retry_at = clock_monotonic() + retry_seconds;
        file->start = NAN;
        return SOURCE_CORRUPT;
    }
    if (status == SOURCE_FRAME && !file->placed) {
        place_pending(file);
    }
    if (status == SOURCE_LAYOUT) {
        file->start = NAN; // planning takes time, which is no reason to drop frames
        stream_describe(&file->stream, &file->source.info);
        if (loops(file)) {
            file->source.info.frames = 0;
        }
    }
    return status;
}

// Whether the frame after the pending one is there, and was due by `now`.
static bool is_overtaken(const struct file *file, double now)
{
    const struct stream *stream = &file->stream;
    const off_t pending = (off_t)(stream->body_left + stream->tail_left);
    const bool followed = stream->reader.decoded ||
                          (reader_remaining(&stream->reader) > pending && !stream->packet.last);
    return (followed || loops(file)) && next_due(file) <= now;
}

// Skips overdue frames, and returns SOURCE_FRAME once the pending packet is the newest one that is
// due.
static enum source_status await_newest(struct file *file, double deadline, struct error *error)
{
    const double now = clock_monotonic();
    for (;;) {
        enum source_status status = next_packet(file, deadline, error);
        if (status != SOURCE_FRAME) {
            return status;
        }
        if (isnan(file->start) || clock_monotonic() > now + max_catch_up_seconds) {
            file->start = clock_monotonic() - file->time;
        }
        if (!is_overtaken(file, now)) {
            const double due = file->start + file->time;
            if (!source_sleep(&file->source, due, deadline)) {
                return SOURCE_WAITING;
            }
            return SOURCE_FRAME;
        }
        status = stream_take(&file->stream, NULL, deadline, error);
        if (status != SOURCE_FRAME) {
            return status;
        }
        pass_frame(file);
        file->source.dropped++;
    }
}

static enum source_status take_pixels(struct file *file, uint8_t *staging, double deadline,
                                      struct error *error)
{
    const struct packet *packet = &file->stream.packet;
    if (packet->decode) {
        const uint8_t *body = reader_data(&file->stream.reader);
        const bool decoded = packet_unpack(packet, &file->jpeg, body, staging, error);
        const enum source_status status = stream_take(&file->stream, NULL, deadline, error);
        return decoded ? status : SOURCE_CORRUPT;
    }
    const enum source_status status = stream_take(&file->stream, staging, deadline, error);
    if (status == SOURCE_FRAME) {
        packet_unpack(packet, NULL, staging, staging, error);
    }
    return status;
}

static enum source_status file_read(struct source *source, uint8_t *staging, double deadline,
                                    struct frame *frame, struct error *error)
{
    struct file *file = (struct file *)source;
    enum source_status status;
    if (source->request.realtime) {
        status = await_newest(file, deadline, error);
    } else {
        status = next_packet(file, deadline, error);
    }
    if (status == SOURCE_FRAME) {
        status = take_pixels(file, staging, deadline, error);
    }
    if (status == SOURCE_FRAME || status == SOURCE_CORRUPT) {
        frame->time = file->time;
        pass_frame(file);
    }
    if (status == SOURCE_CORRUPT) {
        source->dropped++;
    }
    return status;
}

static void file_close(struct source *source)
{
    struct file *file = (struct file *)source;
    stream_close(&file->stream);
    jpeg_close(&file->jpeg);
}

const struct source_driver file_driver = {
    .size = sizeof(struct file),
    .open = file_open,
    .read = file_read,
    .close = file_close,
};
