// What the files of the V4L2 source share. Private to this folder.
#pragma once

#include "model/pixel_format.h"
#include "source/driver.h"
#include "source/format/jpeg.h"

#include <linux/videodev2.h>

// --- device.c: an open capture node, and what its failures mean.

struct capture_device {
    int fd;
    enum v4l2_buf_type type;
    struct v4l2_capability about;
    bool in_pipeline; // a media controller decides what it receives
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

// --- format.c: agrees on a format with the camera.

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

// --- controls.c: the camera's controls, under the names that v4l2-ctl gives them.

// Sets the automatic modes first, since a manual value is ignored while its mode is on.
void capture_controls_set(const struct capture_device *device,
                          const struct source_controls *wanted);
// Reads them back, and warns of each that the camera lacks or did not take.
void capture_controls_verify(const struct capture_device *device,
                             const struct source_controls *wanted, const char *camera_name);
// Lists those that can be set.
void capture_controls_print(const struct capture_device *device, FILE *out);

// --- buffers.c: the ring of mapped buffers.

// A zeroed one holds nothing.
struct capture_buffers {
    const struct capture_device *device;
    int count;
    int plane_count;
    // The planes of a buffer are mapped side by side, so that one layout describes them all.
    struct capture_buffer items[CAPTURE_MAX_BUFFERS];
    size_t plane_starts[PIXEL_MAX_PLANES], plane_bytes[PIXEL_MAX_PLANES];
    unsigned queued; // a bit for each buffer that the driver has
};

// A buffer that the driver has filled.
struct filled_buffer {
    int index;
    uint32_t sequence;
    double stamp; // seconds, by the driver's clock
    bool damaged; // by the driver's own account
    // The part of each plane that holds data, from the start of the buffer.
    size_t begin[PIXEL_MAX_PLANES], end[PIXEL_MAX_PLANES];
};

// Maps the buffers and queues them all. A buffer that cannot be exported just has no dmabuf.
bool capture_buffers_open(struct capture_buffers *buffers, const struct capture_device *device,
                          int plane_count, bool exported, struct error *error);
void capture_buffers_close(struct capture_buffers *buffers);

// Both leave the cause of a failure in errno: EAGAIN if no buffer is filled yet.
bool capture_buffers_queue(struct capture_buffers *buffers, int index);
bool capture_buffers_dequeue(struct capture_buffers *buffers, struct filled_buffer *filled);

// --- picture.c: whether a filled buffer is whole, how its pixels lie, and their decoding.

// A zeroed one is closed. The format, the buffers and the request must outlive it.
struct capture_decoder {
    const struct capture_format *format;
    const struct capture_buffers *buffers;
    const struct source_request *request;
    struct jpeg jpeg;
    struct v4lconvert_data *converter;
};

struct capture_picture {
    struct filled_buffer filled;
    struct layout layout;
    struct jpeg_parser parser;
};

// For a decoder with its first three members set. Refuses a format that overruns the buffers.
bool capture_decoder_open(struct capture_decoder *decoder, struct error *error);
void capture_decoder_close(struct capture_decoder *decoder);

// Fills in a picture from its buffer, or says why it is not whole.
bool capture_picture_inspect(struct capture_decoder *decoder, struct capture_picture *picture,
                             struct error *error);
// For a format that is not plain.
bool capture_picture_decode(struct capture_decoder *decoder, const struct capture_picture *picture,
                            uint8_t *pixels, struct error *error);
