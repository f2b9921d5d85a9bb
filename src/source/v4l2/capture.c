// Streams from a V4L2 camera. It delivers either the newest whole frame in the driver's queue, or
// every frame in turn.
#include "base/clock.h"
#include "base/log.h"
#include "source/backlog.h"
#include "source/v4l2/internal.h"

#include <errno.h>
#include <math.h>
#include <string.h>

// If a camera exceeds source.fps by more than this ratio, frames are skipped to keep to that rate.
static const double rate_slack = 1.05;

struct capture {
    struct source source;
    struct capture_device device;
    struct capture_format format;
    struct capture_buffers buffers;
    struct capture_decoder decoder;
    struct capture_picture pending; // the newest whole picture that is not delivered yet
    bool has_pending;
    int queue_failure;          // an errno from giving a buffer back
    uint32_t sequence;          // of the last buffer
    uint64_t filled;            // how many frames the camera has taken, lost ones included
    struct frame_timing timing; // of the pending picture
    struct backlog backlog;
    double drained_at;
    int room;      // how many buffers the driver had queued at `drained_at`
    double due;    // the earliest time for the next frame, when the rate is being reduced
    bool thinning; // frames are being skipped on purpose, and do not count as dropped
};

static bool start_streaming(struct capture *capture, struct error *error)
{
    struct v4l2_event_subscription changes = {.type = V4L2_EVENT_SOURCE_CHANGE};
    capture_ioctl(&capture->device, VIDIOC_G_INPUT, &changes.id);
    capture_ioctl(&capture->device, VIDIOC_SUBSCRIBE_EVENT, &changes);
    if (capture_ioctl(&capture->device, VIDIOC_STREAMON, &capture->device.type)) {
        return true;
    }
    if (errno != EINVAL && errno != EPIPE) {
        return capture_fail(error, "start streaming");
    }
    const char *driver = (const char *)capture->device.about.driver;
    const char *advice = "link the sensor to this node with media-ctl, and give source.format, "
                         "width and height as its pipeline carries them";
    if (strstr(driver, "unicam") || strstr(driver, "rp1-cfe")) {
        advice = "a Raspberry Pi's camera needs libcamera: run rpicam-vid as "
                 "source.command, or link it with media-ctl";
    }
    return error_set(error, EX_IOERR, "the camera cannot start streaming: %s; %s", strerror(errno),
                     advice);
}

static void describe(struct capture *capture)
{
    const struct source_settings *settings = capture->source.request.settings;
    const struct capture_format *format = &capture->format;
    struct source_info *info = &capture->source.info;
    char code[5];
    snprintf(info->format, sizeof info->format, "%s",
             format->pixels ? format->pixels->name
                            : pixel_fourcc_text(format->picture.pixelformat, code));
    if (format->fps > 0 && format->fps <= source_fps(settings) * rate_slack) {
        info->fps = format->fps;
    }
    for (int i = 0; i < capture->buffers.count; i++) {
        info->bytes += capture->buffers.items[i].bytes;
        if (format->coding == CODING_PLAIN) {
            info->buffers[info->buffer_count++] = capture->buffers.items[i];
        }
    }
    if ((settings->width && settings->width != (int)format->picture.width) ||
        (settings->height && settings->height != (int)format->picture.height)) {
        log_warning("%s gives %u x %u, its nearest to the size asked for; `camstat probe` lists "
                    "its sizes",
                    info->name, format->picture.width, format->picture.height);
    }
}

static bool capture_open(struct source *source, struct error *error)
{
    struct capture *capture = (struct capture *)source;
    const struct source_request *request = &source->request;
    const struct source_controls *controls = &request->settings->controls;
    if (!capture_device_open(&capture->device, request->path, error) ||
        !capture_format_negotiate(&capture->device, request, &capture->format, error)) {
        return false;
    }
    // One DMA buffer holds one plane, which is all that luma needs.
    const bool exported = request->export_buffers && capture->format.coding == CODING_PLAIN &&
                          (capture->format.plane_count == 1 || !request->colour);
    capture->decoder = (struct capture_decoder){
        .format = &capture->format,
        .buffers = &capture->buffers,
        .request = request,
    };
    if (!capture_buffers_open(&capture->buffers, &capture->device, capture->format.plane_count,
                              exported, error) ||
        !capture_decoder_open(&capture->decoder, error)) {
        return false;
    }
    // Some controls are locked while a camera streams, and some webcams reset others at its start.
    capture_controls_set(&capture->device, controls);
    if (!start_streaming(capture, error)) {
        return false;
    }
    capture_controls_set(&capture->device, controls);
    capture_controls_verify(&capture->device, controls, source->info.name);
    capture->drained_at = clock_monotonic();
    describe(capture);
    return true;
}

static void capture_release(struct source *source, int buffer)
{
    struct capture *capture = (struct capture *)source;
    if (!capture_buffers_queue(&capture->buffers, buffer)) {
        capture->queue_failure = errno;
    }
}

// Frames that go by before the first is delivered, while the pipeline is planned, do not count as
// dropped. Nor do those that are skipped to keep to source.fps.
static void count_skipped(struct capture *capture, uint32_t count)
{
    if (capture->source.delivered && !capture->thinning) {
        capture->source.dropped += count;
    }
}

static void skip_pending(struct capture *capture)
{
    if (capture->has_pending) {
        capture_release(&capture->source, capture->pending.filled.index);
        count_skipped(capture, 1);
    }
    capture->has_pending = false;
}

static double camera_fps(const struct capture *capture)
{
    if (capture->format.fps > 0) {
        return capture->format.fps;
    }
    return capture->source.info.fps;
}

// Returns whether the buffer was whole, and so is now the pending picture.
static bool accept_buffer(struct capture *capture, const struct filled_buffer *filled,
                          struct error *error)
{
    // Sequence numbers wrap, repeat and start again.
    uint32_t lost = filled->sequence - capture->sequence - 1;
    if (lost > INT32_MAX || capture->filled == 0) {
        lost = 0;
    }
    count_skipped(capture, lost);
    capture->sequence = filled->sequence;
    capture->filled += 1 + lost;

    struct capture_picture picture = {.filled = *filled};
    if (!capture_picture_inspect(&capture->decoder, &picture, error)) {
        capture_release(&capture->source, filled->index);
        capture->source.dropped++;
        return false;
    }
    skip_pending(capture);
    capture->pending = picture;
    capture->has_pending = true;
    capture->timing = frame_timing_make(capture->filled - 1, camera_fps(capture));
    capture->timing.stamp = filled->stamp;
    if (capture->source.request.realtime) {
        capture->timing.arrival = clock_monotonic();
    }
    return true;
}

// Whether a pending picture gives way to a newer one that the driver has filled.
static bool wants_newest(struct capture *capture)
{
    const struct source_request *request = &capture->source.request;
    if (!request->realtime) {
        return false;
    }
    return !request->every_frame || capture->thinning ||
           !backlog_may_grow(&capture->backlog, clock_monotonic());
}

// Takes what the driver has filled, without waiting. Returns SOURCE_FRAME if a picture is pending.
static enum source_status drain(struct capture *capture, struct error *error)
{
    const int queued = __builtin_popcount(capture->buffers.queued);
    bool corrupt = false;
    int taken = 0;
    for (; taken < queued && (!capture->has_pending || wants_newest(capture)); taken++) {
        struct filled_buffer filled;
        if (!capture_buffers_dequeue(&capture->buffers, &filled)) {
            if (errno == EAGAIN) {
                break;
            }
            capture_fail(error, "go on streaming");
            return SOURCE_FAILED;
        }
        if (!accept_buffer(capture, &filled, error)) {
            corrupt = true;
        }
    }
    // With every buffer full the driver has been throwing frames away, so even the last is old.
    const double now = clock_monotonic();
    const bool overrun =
        taken >= capture->room && (now - capture->drained_at) * camera_fps(capture) > taken + 1;
    if (overrun && capture->has_pending && wants_newest(capture)) {
        skip_pending(capture);
    }
    capture->drained_at = now;
    capture->room = __builtin_popcount(capture->buffers.queued);
    if (capture->has_pending) {
        return SOURCE_FRAME;
    }
    backlog_clear(&capture->backlog);
    return corrupt ? SOURCE_CORRUPT : SOURCE_WAITING;
}

static enum source_status await_picture(struct capture *capture, double deadline,
                                        struct error *error)
{
    struct pollfd fds[] = {
        {.fd = capture->device.fd, .events = POLLIN | POLLPRI},
        {.fd = capture->source.request.wake_fd, .events = POLLIN},
    };
    for (bool waited = false;; waited = true) {
        source_poll(fds, COUNT_OF(fds), waited ? deadline : 0);
        if (fds[1].revents) {
            return SOURCE_WAITING;
        }
        if (waited) {
            capture->drained_at = clock_monotonic(); // the frame that ended the wait is fresh
        }
        const enum source_status status = drain(capture, error);
        if (status == SOURCE_FAILED) {
            return status;
        }
        if (capture->queue_failure || fds[0].revents & (POLLERR | POLLHUP)) {
            errno = EIO;
            if (capture->queue_failure) {
                errno = capture->queue_failure;
            }
            capture_fail(error, "go on streaming");
            return SOURCE_FAILED;
        }
        if (fds[0].revents & POLLPRI) {
            error_set(error, EX_TEMPFAIL, "the camera's input signal has changed");
            return SOURCE_FAILED;
        }
        if (status != SOURCE_WAITING || clock_monotonic() >= deadline) {
            return status;
        }
    }
}

static enum source_status deliver(struct capture *capture, uint8_t *staging, struct frame *frame,
                                  struct error *error)
{
    struct source *source = &capture->source;
    const int index = capture->pending.filled.index;
    capture->has_pending = false;
    capture->thinning = false;
    frame->time = frame_clock_place(&source->clock, &capture->timing);
    if (source->info.fps != capture->format.fps) {
        capture->due = source_next_due(source, capture->due);
    }
    if (capture->format.coding == CODING_PLAIN) {
        frame->data = capture->buffers.items[index].data;
        frame->buffer = index;
        return SOURCE_FRAME;
    }
    const bool decoded =
        capture_picture_decode(&capture->decoder, &capture->pending, staging, error);
    capture_release(source, index);
    if (!decoded) {
        source->dropped++;
        return SOURCE_CORRUPT;
    }
    return SOURCE_FRAME;
}

static enum source_status capture_read(struct source *source, uint8_t *staging, double deadline,
                                       struct frame *frame, struct error *error)
{
    struct capture *capture = (struct capture *)source;
    if (source->request.realtime && capture->due > clock_monotonic()) {
        capture->thinning = true;
        if (!source_sleep(source, capture->due, deadline)) {
            return SOURCE_WAITING;
        }
    }
    const enum source_status status = await_picture(capture, deadline, error);
    if (status != SOURCE_FRAME) {
        return status;
    }
    if (!layout_equal(&capture->pending.layout, &source->info.layout)) {
        source->info.layout = capture->pending.layout;
        return SOURCE_LAYOUT;
    }
    return deliver(capture, staging, frame, error);
}

// A camera that is plugged in again gets its old number only if nothing of the old one is held.
static void capture_close(struct source *source)
{
    struct capture *capture = (struct capture *)source;
    if (capture->buffers.count > 0) {
        capture_ioctl(&capture->device, VIDIOC_STREAMOFF, &capture->device.type);
    }
    capture_decoder_close(&capture->decoder);
    capture_buffers_close(&capture->buffers);
    capture_device_close(&capture->device);
}

const struct source_driver capture_driver = {
    .size = sizeof(struct capture),
    .open = capture_open,
    .read = capture_read,
    .release = capture_release,
    .close = capture_close,
};
