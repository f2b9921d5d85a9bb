#include "source/v4l2/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool capture_ioctl(const struct capture_device *device, unsigned long request, void *argument)
{
    return TEMP_FAILURE_RETRY(ioctl(device->fd, request, argument)) == 0;
}

bool capture_fail(struct error *error, const char *action)
{
    switch (errno) {
    case EBUSY:
        return error_set(error, EX_TEMPFAIL,
                         "the camera is busy; stop the other program that uses it (`fuser -v` "
                         "names it), or share it through v4l2loopback");
    case ENOENT:
    case ENODEV:
    case ENXIO:
        return error_set(error, EX_NOINPUT,
                         "no such camera; plug it in, or choose one that `camstat probe` lists");
    case EACCES:
    case EPERM:
        return error_set(error, EX_NOINPUT,
                         "no permission to use the camera; add this user to the group `video`");
    case ENOSPC:
        return error_set(error, EX_IOERR,
                         "the USB bus lacks the bandwidth; use source.format = \"MJPEG\", a "
                         "smaller size or another port");
    default:
        return error_set(error, EX_IOERR, "the camera cannot %s: %s", action, strerror(errno));
    }
}

static bool check_capabilities(struct capture_device *device, struct error *error)
{
    // `capabilities` covers all the nodes of a device, such as a webcam's video and its metadata.
    uint32_t can = device->about.capabilities;
    if (can & V4L2_CAP_DEVICE_CAPS) {
        can = device->about.device_caps;
    }
    device->in_pipeline = can & V4L2_CAP_IO_MC;
    const char *problem = NULL;
    if (can & (V4L2_CAP_VIDEO_M2M | V4L2_CAP_VIDEO_M2M_MPLANE)) {
        problem = "is a codec or a scaler, not a camera";
    } else if (can & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) {
        if (!(can & V4L2_CAP_STREAMING)) {
            problem = "cannot stream to mapped buffers";
        }
    } else if (can & V4L2_CAP_META_CAPTURE) {
        problem = "is a camera's metadata node, and its pictures are usually on the node before";
    } else if (can & (V4L2_CAP_VIDEO_OUTPUT | V4L2_CAP_VIDEO_OUTPUT_MPLANE)) {
        problem = "is an output, or a loopback device that nothing writes to yet";
    } else {
        problem = "does not capture video";
    }
    if (can & V4L2_CAP_VIDEO_CAPTURE) {
        device->type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    } else {
        device->type = V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
    }
    if (problem) {
        return error_set(error, EX_NOINPUT, "%s; `camstat probe` lists the cameras", problem);
    }
    return true;
}

bool capture_device_open(struct capture_device *device, const char *path, struct error *error)
{
    device->fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (device->fd < 0) {
        return capture_fail(error, "be opened");
    }
    if (!capture_ioctl(device, VIDIOC_QUERYCAP, &device->about)) {
        return capture_fail(error, "say what it is");
    }
    return check_capabilities(device, error);
}

void capture_device_close(struct capture_device *device)
{
    if (device->fd >= 0) {
        close(device->fd);
    }
    device->fd = -1;
}

bool capture_offered_format(const struct capture_device *device, unsigned index,
                            struct v4l2_fmtdesc *offer)
{
    *offer = (struct v4l2_fmtdesc){.index = index, .type = device->type};
    return capture_ioctl(device, VIDIOC_ENUM_FMT, offer);
}

double capture_best_rate(const struct capture_device *device, uint32_t fourcc, uint32_t width,
                         uint32_t height)
{
    double best = 0;
    struct v4l2_frmivalenum offer = {.pixel_format = fourcc, .width = width, .height = height};
    for (; capture_ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, &offer); offer.index++) {
        const bool discrete = offer.type == V4L2_FRMIVAL_TYPE_DISCRETE;
        const struct v4l2_fract interval = discrete ? offer.discrete : offer.stepwise.min;
        if (interval.numerator > 0) {
            best = fmax(best, (double)interval.denominator / interval.numerator);
        }
        if (!discrete) {
            break;
        }
    }
    return best;
}
