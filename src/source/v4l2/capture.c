// Streams from a V4L2 camera, and drains its queue to the newest whole frame.
#include "base/clock.h"
#include "base/log.h"
#include "source/driver.h"
#include "source/v4l2/controls.h"
#include "source/v4l2/picture.h"

#include <errno.h>
#include <math.h>
#include <string.h>

// A camera faster than source.fps by more than this is thinned out to it.
static const double rate_slack = 1.05;

struct camera {
    struct source source;
    struct camera_device device;
    struct camera_format format;
    struct camera_buffers buffers;
    struct camera_decoder decoder;
    struct camera_picture pending; // the newest whole picture that is not delivered yet
    bool has_pending;
    int queue_failure; // an errno from giving a buffer back
    uint32_t sequence; // of the last buffer
    double drained_at;
    int room;      // the buffers that the driver had then
    double due;    // the soonest for the next frame, where the camera is thinned out
    bool thinning; // frames are being passed over on purpose, and are not dropped ones
};

static bool start_streaming(struct camera *camera, struct error *error)
{
    struct v4l2_event_subscription changes = {.type = V4L2_EVENT_SOURCE_CHANGE};
    camera_ioctl(&camera->device, VIDIOC_G_INPUT, &changes.id);
    camera_ioctl(&camera->device, VIDIOC_SUBSCRIBE_EVENT, &changes);
    if (camera_ioctl(&camera->device, VIDIOC_STREAMON, &camera->device.type)) {
        return true;
    }
    if (errno != EINVAL && errno != EPIPE) {
        return camera_fail(error, "start streaming");
    }
    return error_set(error, EX_IOERR,
                     "the camera cannot start streaming: %s; a CSI camera, as on a Raspberry Pi, "
                     "needs libcamera: run rpicam-vid as source.command",
                     strerror(errno));
}

static void describe(struct camera *camera)
{
    const struct source_settings *settings = camera->source.request.settings;
    const struct camera_format *format = &camera->format;
    struct source_info *info = &camera->source.info;
    char code[5];
    snprintf(info->format, sizeof info->format, "%s",
             format->pixels ? format->pixels->name
                            : pixel_fourcc_text(format->picture.pixelformat, code));
    if (format->fps > 0 && format->fps <= settings->fps * rate_slack) {
        info->fps = format->fps;
    }
    for (int i = 0; i < camera->buffers.count; i++) {
        info->bytes += camera->buffers.items[i].bytes;
        if (format->coding == CODING_PLAIN) {
            info->buffers[info->buffer_count++] = camera->buffers.items[i];
        }
    }
    if ((settings->width && settings->width != (int)format->picture.width) ||
        (settings->height && settings->height != (int)format->picture.height)) {
        log_warning("%s gives %u x %u, its nearest to the size asked for; `camstat probe` lists "
                    "its sizes",
                    info->name, format->picture.width, format->picture.height);
    }
}

static bool camera_open(struct source *source, struct error *error)
{
    struct camera *camera = (struct camera *)source;
    const struct source_request *request = &source->request;
    const struct source_controls *controls = &request->settings->controls;
    if (!camera_device_open(&camera->device, request->path, error) ||
        !camera_format_negotiate(&camera->device, request, &camera->format, error)) {
        return false;
    }
    // One DMA buffer holds one plane, which is all that luma needs.
    const bool exported = request->export_buffers && camera->format.coding == CODING_PLAIN &&
                          (camera->format.plane_count == 1 || !request->colour);
    camera->decoder = (struct camera_decoder){
        .format = &camera->format,
        .buffers = &camera->buffers,
        .request = request,
    };
    if (!camera_buffers_open(&camera->buffers, &camera->device, camera->format.plane_count,
                             exported, error) ||
        !camera_decoder_open(&camera->decoder, error)) {
        return false;
    }
    // Some controls are locked while a camera streams, and some webcams reset others at its start.
    camera_controls_set(&camera->device, controls);
    if (!start_streaming(camera, error)) {
        return false;
    }
    camera_controls_set(&camera->device, controls);
    camera_controls_verify(&camera->device, controls, source->info.name);
    camera->drained_at = clock_monotonic();
    describe(camera);
    return true;
}

static void camera_release(struct source *source, int buffer)
{
    struct camera *camera = (struct camera *)source;
    if (!camera_buffers_queue(&camera->buffers, buffer)) {
        camera->queue_failure = errno;
    }
}

// Frames that pass while the first one is being planned for were never wanted.
static void count_skipped(struct camera *camera, uint32_t count)
{
    if (camera->source.delivered && !camera->thinning) {
        camera->source.dropped += count;
    }
}

static void skip_pending(struct camera *camera)
{
    if (camera->has_pending) {
        camera_release(&camera->source, camera->pending.shot.index);
        count_skipped(camera, 1);
    }
    camera->has_pending = false;
}

// Returns whether the shot was whole, and so is now the pending picture.
static bool accept_shot(struct camera *camera, const struct camera_shot *shot, struct error *error)
{
    // Sequence numbers wrap, repeat and start again.
    const uint32_t lost = shot->sequence - camera->sequence - 1;
    count_skipped(camera, lost <= INT32_MAX ? lost : 0);
    camera->sequence = shot->sequence;

    struct camera_picture picture = {.shot = *shot};
    if (!camera_picture_inspect(&camera->decoder, &picture, error)) {
        camera_release(&camera->source, shot->index);
        camera->source.dropped++;
        return false;
    }
    skip_pending(camera);
    camera->pending = picture;
    camera->has_pending = true;
    return true;
}

// Takes what the driver has filled, without waiting. Returns SOURCE_FRAME if a picture is pending.
static enum source_status drain(struct camera *camera, struct error *error)
{
    const bool realtime = camera->source.request.realtime;
    const int queued = __builtin_popcount(camera->buffers.queued);
    bool corrupt = false;
    int taken = 0;
    for (; taken < queued && (realtime || !camera->has_pending); taken++) {
        struct camera_shot shot;
        if (!camera_buffers_dequeue(&camera->buffers, &shot)) {
            if (errno == EAGAIN) {
                break;
            }
            camera_fail(error, "go on streaming");
            return SOURCE_FAILED;
        }
        corrupt |= !accept_shot(camera, &shot, error);
    }
    // With every buffer full the driver has been throwing frames away, so even the last is old.
    const double now = clock_monotonic();
    const double fps = camera->format.fps > 0 ? camera->format.fps : camera->source.info.fps;
    if (realtime && taken >= camera->room && (now - camera->drained_at) * fps > taken + 1) {
        skip_pending(camera);
    }
    camera->drained_at = now;
    camera->room = __builtin_popcount(camera->buffers.queued);
    if (camera->has_pending) {
        return SOURCE_FRAME;
    }
    return corrupt ? SOURCE_CORRUPT : SOURCE_WAITING;
}

static enum source_status await_picture(struct camera *camera, double deadline, struct error *error)
{
    struct pollfd fds[] = {
        {.fd = camera->device.fd, .events = POLLIN | POLLPRI},
        {.fd = camera->source.request.wake_fd, .events = POLLIN},
    };
    for (bool waited = false;; waited = true) {
        source_poll(fds, COUNT_OF(fds), waited ? deadline : 0);
        if (fds[1].revents) {
            return SOURCE_WAITING;
        }
        if (waited) {
            camera->drained_at = clock_monotonic(); // what ended the wait has only just come
        }
        const enum source_status status = drain(camera, error);
        if (status == SOURCE_FAILED) {
            return status;
        }
        if (camera->queue_failure || fds[0].revents & (POLLERR | POLLHUP)) {
            errno = camera->queue_failure ? camera->queue_failure : EIO;
            camera_fail(error, "go on streaming");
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

static enum source_status deliver(struct camera *camera, uint8_t *landing, struct frame *frame,
                                  struct error *error)
{
    struct source *source = &camera->source;
    const int index = camera->pending.shot.index;
    camera->has_pending = false;
    camera->thinning = false;
    frame->time = clock_monotonic();
    if (source->info.fps != camera->format.fps) {
        const double interval = 1 / source->info.fps;
        camera->due = fmax(camera->due + interval, frame->time + interval / 2);
    }
    if (camera->format.coding == CODING_PLAIN) {
        frame->data = camera->buffers.items[index].data;
        frame->buffer = index;
        return SOURCE_FRAME;
    }
    const bool decoded = camera_picture_decode(&camera->decoder, &camera->pending, landing, error);
    camera_release(source, index);
    source->dropped += !decoded;
    return decoded ? SOURCE_FRAME : SOURCE_CORRUPT;
}

static enum source_status camera_read(struct source *source, uint8_t *landing, double deadline,
                                      struct frame *frame, struct error *error)
{
    struct camera *camera = (struct camera *)source;
    if (source->request.realtime && camera->due > clock_monotonic()) {
        camera->thinning = true;
        if (!source_sleep(source, camera->due, deadline)) {
            return SOURCE_WAITING;
        }
    }
    const enum source_status status = await_picture(camera, deadline, error);
    if (status != SOURCE_FRAME) {
        return status;
    }
    if (!layout_equal(&camera->pending.layout, &source->info.layout)) {
        source->info.layout = camera->pending.layout;
        return SOURCE_LAYOUT;
    }
    return deliver(camera, landing, frame, error);
}

// A camera that is plugged in again gets its old number only if nothing of the old one is held.
static void camera_close(struct source *source)
{
    struct camera *camera = (struct camera *)source;
    if (camera->buffers.count > 0) {
        camera_ioctl(&camera->device, VIDIOC_STREAMOFF, &camera->device.type);
    }
    camera_decoder_close(&camera->decoder);
    camera_buffers_close(&camera->buffers);
    camera_device_close(&camera->device);
}

const struct source_driver camera_driver = {
    .size = sizeof(struct camera),
    .open = camera_open,
    .read = camera_read,
    .release = camera_release,
    .close = camera_close,
};
