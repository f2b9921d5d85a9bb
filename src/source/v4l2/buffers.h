// A camera's ring of mapped buffers.
#pragma once

#include "model/pixel_format.h"
#include "source/v4l2/device.h"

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
