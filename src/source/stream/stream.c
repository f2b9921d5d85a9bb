#include "source/stream/stream.h"

#include "base/clock.h"
#include "base/url.h"
#include "source/driver.h"
#include "source/stream/identify.h"

#include <math.h>
#include <string.h>

enum {
    // Kept small, because plain pixels that are read along with a header are copied twice.
    HEAD_BYTES = 4 * KIB,
    CHUNK_BYTES = 64 * KIB,
    USUAL_METADATA = 256 * KIB,
    // Skips that are allowed between two frames before the deadline is checked.
    USUAL_SKIPS = 16,
};

bool stream_open(struct stream *stream, const struct source_request *request, struct error *error)
{
    *stream = (struct stream){.scanner.request = request};
    return reader_open(&stream->reader, request, error);
}

void stream_close(struct stream *stream)
{
    reader_close(&stream->reader);
    jpeg_close(&stream->scanner.jpeg);
}

static void advance(struct stream *stream, size_t count)
{
    reader_drop(&stream->reader, count);
    memset(&stream->scanner.progress, 0, sizeof stream->scanner.progress);
}

bool stream_restart(struct stream *stream, struct error *error)
{
    struct scanner *scanner = &stream->scanner;
    advance(stream, 0);
    scanner->in_video = false;
    scanner->box_left = 0;
    stream->container = NULL;
    stream->pending = stream->finished = false;
    stream->refused_left = 0;
    stream->whole = 0;
    return reader_reopen(&stream->reader, scanner->request, false, error);
}

static enum scan_status scan(struct stream *stream, struct error *error)
{
    struct scanner *scanner = &stream->scanner;
    scanner->bytes = reader_data(&stream->reader);
    scanner->size = reader_held(&stream->reader);
    scanner->ended = stream->reader.ended;
    if (stream->container == &video_container && scanner->pictures_follow) {
        stream->container = NULL;
    }
    if (scanner->size == 0 ||
        (!stream->container && scanner->size < CONTAINER_MAGIC_BYTES && !scanner->ended)) {
        return SCAN_MORE;
    }
    if (!stream->container) {
        stream->container = identify_container(&stream->reader, scanner);
    }
    if (stream->container == &video_container && !stream->reader.decoded) {
        if (!reader_reopen(&stream->reader, scanner->request, true, error)) {
            return SCAN_FAILED;
        }
        return SCAN_MORE;
    }
    const enum scan_status status = stream->container->scan(scanner, error);
    if (status == SCAN_MORE &&
        (scanner->ended || scanner->size > scanner->packet.largest_body + CONTAINER_MAX_METADATA)) {
        scanner->skip = scanner->size;
        error_set(error, EX_DATAERR, "%s",
                  scanner->ended ? "the last frame is cut short" : "a frame has no end");
        return SCAN_CORRUPT;
    }
    // After whole frames, a header that makes no sense is damage to one.
    if (status == SCAN_FAILED && stream->whole > 0 && stream->container != &video_container) {
        scanner->skip = 1;
        return SCAN_CORRUPT;
    }
    return status;
}

size_t stream_largest_body(const struct stream *stream)
{
    const struct packet *packet = &stream->packet;
    if (packet->decode) {
        return MAX(packet->largest_body, packet->body) + USUAL_METADATA;
    }
    return packet->body;
}

// A recorder that has lost its camera shows a small card instead, of which source.crop may leave
// too little to measure. That must not end a daemon, since the real pictures will be back.
static bool is_placeholder(const struct stream *stream, struct error *error)
{
    const struct source_request *request = stream->scanner.request;
    struct framing framing;
    if (!request->realtime || framing_find(&request->settings->framing,
                                           &stream->scanner.packet.layout, &framing, error)) {
        return false;
    }
    // The crop is treated as a wrong setting only if a file or a pipe starts with such a picture.
    return stream->packet.layout.width > 0 || !request->path || url_is(request->path);
}

static enum source_status accept_packet(struct stream *stream, struct error *error)
{
    if (is_placeholder(stream, error)) {
        const struct packet *refused = &stream->scanner.packet;
        advance(stream, refused->head);
        stream->refused_left = refused->body + refused->tail;
        return SOURCE_CORRUPT;
    }
    const struct layout before = stream->packet.layout;
    stream->packet = stream->scanner.packet;
    source_apply_colour(stream->scanner.request->settings, &stream->packet.layout);
    advance(stream, stream->packet.head);
    stream->pending = true;
    stream->body_left = stream->packet.body;
    stream->tail_left = stream->packet.tail;
    if (layout_equal(&before, &stream->packet.layout)) {
        return SOURCE_FRAME;
    }
    size_t room = 0;
    if (stream->packet.decode) {
        room = stream_largest_body(stream) + CHUNK_BYTES;
    }
    if (stream->reader.seekable && (off_t)room > stream->reader.size) {
        room = stream->reader.size + 1; // one more, to find the end
    }
    if (!reader_reserve(&stream->reader, room, error)) {
        return SOURCE_FAILED;
    }
    return SOURCE_LAYOUT;
}

// A command that prints one picture and exits successfully is treated as a slow camera, and is run
// again for each frame. Once it is known as one, a damaged picture does not change that.
static bool is_slow_camera(const struct stream *stream)
{
    const struct source_request *request = stream->scanner.request;
    const bool picture = stream->container != &y4m_container && stream->container != &raw_container;
    return request->realtime && !request->path &&
           ((stream->whole == 1 && picture) || (stream->whole == 0 && stream->repeats));
}

static enum source_status run_again(struct stream *stream, double deadline, struct error *error)
{
    stream->repeats = true;
    const double due =
        stream->reader.opened_at + 1 / source_picture_fps(stream->scanner.request->settings);
    struct pollfd wake = {.fd = stream->reader.wake_fd, .events = POLLIN};
    if (source_poll(&wake, 1, fmin(due, deadline)) || clock_monotonic() < due) {
        return SOURCE_WAITING;
    }
    if (!stream_restart(stream, error)) {
        return SOURCE_FAILED;
    }
    return SOURCE_FRAME;
}

// Returns SOURCE_FRAME if the stream goes on after all.
static enum source_status finish(struct stream *stream, double deadline, struct error *error)
{
    if (!reader_finish(&stream->reader, error)) {
        return SOURCE_FAILED;
    }
    if (is_slow_camera(stream)) {
        return run_again(stream, deadline, error);
    }
    if (stream->whole == 0) {
        error_set(error, EX_DATAERR, "%s", stream->container ? "holds no whole frame" : "is empty");
        return SOURCE_FAILED;
    }
    return SOURCE_END;
}

static enum source_status as_source_status(enum reader_status status)
{
    return status == READER_WAITING ? SOURCE_WAITING : SOURCE_FAILED;
}

enum source_status stream_next(struct stream *stream, double deadline, struct error *error)
{
    struct reader *reader = &stream->reader;
    if (stream->refused_left > 0) {
        const enum reader_status status =
            reader_take(reader, NULL, &stream->refused_left, deadline, error);
        if (status != READER_OK && status != READER_END) {
            return as_source_status(status);
        }
        stream->refused_left = 0;
    }
    int skips = 0;
    while (!stream->pending) {
        if (stream->finished || (reader->ended && reader_held(reader) == 0)) {
            const enum source_status status = finish(stream, deadline, error);
            if (status != SOURCE_FRAME) {
                return status;
            }
        }
        switch (scan(stream, error)) {
        case SCAN_PACKET:
            return accept_packet(stream, error);
        case SCAN_FAILED:
            return SOURCE_FAILED;
        case SCAN_CORRUPT:
            advance(stream, stream->scanner.skip);
            return SOURCE_CORRUPT;
        case SCAN_SKIP:
            advance(stream, stream->scanner.skip);
            if (++skips > USUAL_SKIPS && clock_monotonic() >= deadline) {
                return SOURCE_WAITING;
            }
            break;
        case SCAN_MORE: {
            const size_t most = stream->scanner.packet.decode ? CHUNK_BYTES : HEAD_BYTES;
            const enum reader_status status = reader_fill(reader, most, deadline, error);
            if (status != READER_OK && status != READER_END) {
                return as_source_status(status);
            }
        }
        }
    }
    return SOURCE_FRAME;
}

// Looks only at what has come already: a whole frame is never held back for the next one.
static bool next_bytes_are_valid(struct stream *stream)
{
    struct reader *reader = &stream->reader;
    if (!stream->container->may_follow) {
        return true;
    }
    if (reader_held(reader) < CONTAINER_MAGIC_BYTES) {
        struct error again_at_the_next_read;
        reader_fill(reader, HEAD_BYTES, 0, &again_at_the_next_read);
    }
    return reader_held(reader) == 0 ||
           stream->container->may_follow(reader_data(reader), reader_held(reader));
}

enum source_status stream_take(struct stream *stream, uint8_t *to, double deadline,
                               struct error *error)
{
    const struct packet *packet = &stream->packet;
    uint8_t *rest = to ? to + (packet->body - stream->body_left) : NULL;
    enum reader_status status =
        reader_take(&stream->reader, rest, &stream->body_left, deadline, error);
    if (status == READER_OK) {
        status = reader_take(&stream->reader, NULL, &stream->tail_left, deadline, error);
    }
    if (status != READER_OK && status != READER_END) {
        return as_source_status(status);
    }
    stream->pending = false;
    if (status == READER_END) {
        const size_t size = packet->body + packet->tail;
        const char *advice = "";
        if (stream->container == &raw_container) {
            advice = "; check source.format, width, height and stride";
        }
        error_set(error, EX_DATAERR, "the last frame is cut short, at %zu of %zu bytes%s",
                  size - stream->body_left - stream->tail_left, size, advice);
        return SOURCE_CORRUPT;
    }
    if (!next_bytes_are_valid(stream)) {
        error_set(error, EX_DATAERR,
                  "a frame does not end where its header says: it is cut short or damaged");
        return SOURCE_CORRUPT;
    }
    stream->finished = packet->last && stream->reader.seekable;
    stream->whole++;
    return SOURCE_FRAME;
}

// The number of frames in a file, if its size and its first frame show that; otherwise 0.
static uint64_t count_frames(const struct stream *stream)
{
    const struct packet *packet = &stream->packet;
    const off_t each = (off_t)(packet->head + packet->body + packet->tail);
    const off_t all = reader_remaining(&stream->reader) + (off_t)packet->head;
    if (!stream->reader.seekable || stream->whole > 0) {
        return 0;
    }
    if (packet->decode && (all == each || packet->last)) {
        return 1;
    }
    if (packet->decode || all % each != 0) {
        return 0;
    }
    return all / each;
}

static double rate_of(const struct scanner *scanner)
{
    if (scanner->fps > 0) {
        return scanner->fps;
    }
    return source_fps(scanner->request->settings);
}

struct frame_timing stream_timing(const struct stream *stream, uint64_t number)
{
    struct frame_timing timing = frame_timing_make(number, rate_of(&stream->scanner));
    if (stream->packet.stamped) {
        timing.stamp = stream->packet.stamp;
        timing.next_stamp = stream->packet.next_stamp;
    }
    return timing;
}

void stream_describe(const struct stream *stream, struct source_info *info)
{
    const struct scanner *scanner = &stream->scanner;
    info->layout = stream->packet.layout;
    info->fps = rate_of(scanner);
    info->frames = count_frames(stream);
    info->bytes = stream->reader.capacity;
    const bool still = stream->container == &mjpeg_container && info->frames == 1;
    snprintf(info->format, sizeof info->format, "%s", still ? "JPEG" : scanner->format);
}
