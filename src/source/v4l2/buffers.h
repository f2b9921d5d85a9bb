// A camera's ring of mapped buffers.
#pragma once

#include "model/pixel_format.h"
#include "source/v4l2/device.h"

// A zeroed one holds nothing.
struct camera_buffers {
    const struct camera_device *device;
    int count;
    int plane_count;
    // The planes of a buffer are mapped side by side, so that one layout describes them all.
    struct capture_buffer items[CAPTURE_MAX_BUFFERS];
    size_t plane_starts[PIXEL_MAX_PLANES], plane_bytes[PIXEL_MAX_PLANES];
    unsigned queued; // a bit for each buffer that the driver has
};

// A buffer that the driver has filled.
struct camera_shot {
    int index;
    uint32_t sequence;
    bool flawed; // by the driver's own account
    // The part of each plane that holds data, from the start of the buffer.
    size_t begin[PIXEL_MAX_PLANES], end[PIXEL_MAX_PLANES];
};

// Maps the buffers and queues them all. A buffer that cannot be exported just has no dmabuf.
bool camera_buffers_open(struct camera_buffers *buffers, const struct camera_device *device,
                         int plane_count, bool exported, struct error *error);
void camera_buffers_close(struct camera_buffers *buffers);

// Both leave the cause of a failure in errno: EAGAIN if no buffer is filled yet.
bool camera_buffers_queue(struct camera_buffers *buffers, int index);
bool camera_buffers_dequeue(struct camera_buffers *buffers, struct camera_shot *shot);
