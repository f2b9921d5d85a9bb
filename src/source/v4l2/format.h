// Agrees on a format with a camera.
#pragma once

#include "model/pixel_format.h"
#include "source/source.h"
#include "source/v4l2/device.h"

// What the driver chose, with the settings' stride in place of its own.
struct capture_format {
    const struct pixel_format *pixels; // NULL for one that only libv4l2 knows
    enum pixel_coding coding;
    struct v4l2_pix_format picture; // in single-planar terms, whatever the device
    int plane_count;                // planes with memory of their own
    int strides[PIXEL_MAX_PLANES];
    double fps; // 0 if the driver does not say
};

bool capture_format_negotiate(const struct capture_device *device,
                              const struct source_request *request, struct capture_format *format,
                              struct error *error);
// For a plain format. Planes with memory of their own all have the offset 0.
struct pixel_planes capture_format_planes(const struct capture_format *format);
// For a plain format, with the driver's range and colour matrix.
struct layout capture_format_layout(const struct capture_format *format,
                                    const struct pixel_planes *planes, bool colour);
