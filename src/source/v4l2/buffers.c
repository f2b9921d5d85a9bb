#include "source/v4l2/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// One is measured, one is uploaded, and the driver fills the other two in turn.
enum { WANTED_BUFFERS = 4 };

// A buffer's ioctl argument, with single-planar answers in multi-planar terms.
struct buffer_argument {
    struct v4l2_buffer buffer;
    struct v4l2_plane planes[PIXEL_MAX_PLANES];
};

static bool buffer_ioctl(const struct capture_buffers *buffers, unsigned long request, int index,
                         struct buffer_argument *argument)
{
    const bool multiplanar = capture_is_multiplanar(buffers->device);
    *argument = (struct buffer_argument){
        .buffer = {.index = index, .type = buffers->device->type, .memory = V4L2_MEMORY_MMAP},
    };
    if (multiplanar) {
        argument->buffer.m.planes = argument->planes;
        argument->buffer.length = buffers->plane_count;
    }
    if (!capture_ioctl(buffers->device, request, &argument->buffer)) {
        return false;
    }
    if (!multiplanar) {
        argument->planes[0].bytesused = argument->buffer.bytesused;
        argument->planes[0].length = argument->buffer.length;
        argument->planes[0].m.mem_offset = argument->buffer.m.offset;
    }
    return true;
}

static bool map_buffer(struct capture_buffers *buffers, int index)
{
    struct buffer_argument query;
    if (!buffer_ioctl(buffers, VIDIOC_QUERYBUF, index, &query)) {
        return false;
    }
    size_t bytes = 0;
    for (int i = 0; i < buffers->plane_count; i++) {
        buffers->plane_starts[i] = round_up((int)bytes, getpagesize());
        buffers->plane_bytes[i] = query.planes[i].length;
        bytes = buffers->plane_starts[i] + buffers->plane_bytes[i];
    }
    uint8_t *data = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        return false;
    }
    buffers->items[buffers->count++] = (struct capture_buffer){data, bytes, .dmabuf = -1};
    for (int i = 0; i < buffers->plane_count; i++) {
        if (mmap(data + buffers->plane_starts[i], buffers->plane_bytes[i], PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_FIXED, buffers->device->fd,
                 query.planes[i].m.mem_offset) == MAP_FAILED) {
            return false;
        }
    }
    return true;
}

static void export_buffer(struct capture_buffers *buffers, int index)
{
    struct v4l2_exportbuffer request = {
        .type = buffers->device->type,
        .index = index,
        .flags = O_RDWR | O_CLOEXEC,
    };
    if (capture_ioctl(buffers->device, VIDIOC_EXPBUF, &request)) {
        buffers->items[index].dmabuf = request.fd;
        buffers->items[index].dmabuf_bytes = buffers->plane_bytes[0];
    }
}

bool capture_buffers_open(struct capture_buffers *buffers, const struct capture_device *device,
                          int plane_count, bool exported, struct error *error)
{
    *buffers = (struct capture_buffers){.device = device, .plane_count = plane_count};
    struct v4l2_requestbuffers request = {
        .count = WANTED_BUFFERS,
        .type = device->type,
        .memory = V4L2_MEMORY_MMAP,
    };
    if (!capture_ioctl(device, VIDIOC_REQBUFS, &request)) {
        return capture_fail(error, "allocate buffers");
    }
    if (request.count < 2) {
        return error_set(error, EX_OSERR,
                         "the driver has memory for %u buffers; use a smaller size", request.count);
    }
    for (int i = 0; i < (int)MIN(request.count, CAPTURE_MAX_BUFFERS); i++) {
        if (!map_buffer(buffers, i) || !capture_buffers_queue(buffers, i)) {
            return capture_fail(error, "share its buffers");
        }
        if (exported) {
            export_buffer(buffers, i);
        }
    }
    return true;
}

void capture_buffers_close(struct capture_buffers *buffers)
{
    for (int i = 0; i < buffers->count; i++) {
        munmap(buffers->items[i].data, buffers->items[i].bytes);
        if (buffers->items[i].dmabuf >= 0) {
            close(buffers->items[i].dmabuf);
        }
    }
    *buffers = (struct capture_buffers){0};
}

bool capture_buffers_queue(struct capture_buffers *buffers, int index)
{
    struct buffer_argument empty;
    if (!buffer_ioctl(buffers, VIDIOC_QBUF, index, &empty)) {
        return false;
    }
    buffers->queued |= 1U << index;
    return true;
}

bool capture_buffers_dequeue(struct capture_buffers *buffers, struct filled_buffer *filled)
{
    struct buffer_argument dequeued;
    if (!buffer_ioctl(buffers, VIDIOC_DQBUF, 0, &dequeued)) {
        return false;
    }
    if (dequeued.buffer.index >= (unsigned)buffers->count) {
        errno = ERANGE;
        return false;
    }
    *filled = (struct filled_buffer){
        .index = (int)dequeued.buffer.index,
        .sequence = dequeued.buffer.sequence,
        .stamp = (double)dequeued.buffer.timestamp.tv_sec +
                 (double)dequeued.buffer.timestamp.tv_usec / 1e6,
        .damaged = dequeued.buffer.flags & V4L2_BUF_FLAG_ERROR,
    };
    for (int i = 0; i < buffers->plane_count; i++) {
        const size_t used = MIN(dequeued.planes[i].bytesused, buffers->plane_bytes[i]);
        filled->begin[i] = buffers->plane_starts[i] + MIN(dequeued.planes[i].data_offset, used);
        filled->end[i] = buffers->plane_starts[i] + used;
    }
    buffers->queued &= ~(1U << filled->index);
    return true;
}
