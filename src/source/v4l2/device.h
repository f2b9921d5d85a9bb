// An open V4L2 capture node, and what its failures mean.
#pragma once

#include "base/error.h"

#include <linux/videodev2.h>
#include <stdint.h>

struct capture_device {
    int fd;
    enum v4l2_buf_type type;
    struct v4l2_capability about;
};

// Refuses a node that cannot stream pictures. Close it either way.
bool capture_device_open(struct capture_device *device, const char *path, struct error *error);
void capture_device_close(struct capture_device *device);

static inline bool capture_is_multiplanar(const struct capture_device *device)
{
    return device->type == V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
}

// Leaves the cause of a failure in errno.
bool capture_ioctl(const struct capture_device *device, unsigned long request, void *argument);
// Explains errno, for a camera that could not do `action`. Returns false.
bool capture_fail(struct error *error, const char *action);

// The driver's formats, by index from 0. Returns false past the last.
bool capture_offered_format(const struct capture_device *device, unsigned index,
                            struct v4l2_fmtdesc *offer);
// The highest frame rate in this format and size, or 0 if the driver does not say.
double capture_best_rate(const struct capture_device *device, uint32_t fourcc, uint32_t width,
                         uint32_t height);
