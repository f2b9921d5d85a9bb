// Gets each frame to the device with as few copies as it allows:
//   an imported DMA buffer            is read in place;
//   a capture buffer, on a CPU        is read in place;
//   a landing, in shared memory       is unmapped and read in place;
//   anything, on a discrete GPU       is uploaded, while the frame before is still being measured;
//   anything else                     is copied into a landing.
#include "base/log.h"
#include "gpu/internal.h"

#include <string.h>

static cl_int map_landing(struct gpu_plan *plan, struct feed_slot *slot, cl_bool wait)
{
    cl_int status = CL_SUCCESS;
    slot->mapped =
        clEnqueueMapBuffer(plan->gpu->queue, slot->landing, wait, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                           plan->feed.bytes, 0, NULL, NULL, &status);
    return status;
}

static cl_int unmap_landing(struct gpu_plan *plan, struct feed_slot *slot)
{
    uint8_t *mapped = slot->mapped;
    slot->mapped = NULL;
    return clEnqueueUnmapMemObject(plan->gpu->queue, slot->landing, mapped, 0, NULL, NULL);
}

void gpu_feed_create(struct gpu_plan *plan)
{
    struct gpu_feed *feed = &plan->feed;
    for (size_t i = 0; i < COUNT_OF(feed->slots); i++) {
        struct feed_slot *slot = &feed->slots[i];
        cl_int status = CL_SUCCESS;
        slot->landing = clCreateBuffer(plan->gpu->context, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR,
                                       feed->bytes, NULL, &status);
        status = status ? status : map_landing(plan, slot, CL_TRUE);
        if (!gpu_plan_check(plan, status, "taking memory for frames")) {
            return;
        }
        memset(slot->mapped, 0, feed->bytes);
        if (plan->gpu->upload_queue) {
            const int stride = feed->plane_stride;
            slot->copy =
                stride ? gpu_pixels(plan, "uploaded frames", stride, (int)(feed->bytes / stride))
                       : gpu_buffer(plan, "uploaded frames", feed->bytes);
        }
    }
}

void gpu_feed_release(struct gpu_plan *plan)
{
    gpu_use_buffers(plan, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(plan->feed.slots); i++) {
        struct feed_slot *slot = &plan->feed.slots[i];
        if (slot->mapped) {
            unmap_landing(plan, slot);
            clFinish(plan->gpu->queue);
        }
        if (slot->landing) {
            clReleaseMemObject(slot->landing);
        }
    }
}

static void release_buffers(struct gpu_plan *plan)
{
    if (plan->gpu->upload_queue) {
        clFinish(plan->gpu->upload_queue);
    }
    clFinish(plan->gpu->queue);
    for (size_t i = 0; i < COUNT_OF(plan->feed.buffers); i++) {
        struct feed_buffer *buffer = &plan->feed.buffers[i];
        if (buffer->import.handle || buffer->wrapped) {
            clReleaseMemObject(buffer->wrapped ? buffer->wrapped : buffer->import.handle);
        }
        *buffer = (struct feed_buffer){0};
    }
}

void gpu_use_buffers(struct gpu_plan *plan, const struct capture_buffer *buffers, int count)
{
    const struct gpu *gpu = plan->gpu;
    release_buffers(plan);
    int imported = 0;
    for (int i = 0; i < count; i++) {
        struct feed_buffer *buffer = &plan->feed.buffers[i];
        if (buffers[i].bytes < plan->feed.bytes) {
            continue;
        }
        if (gpu->settings.zero_copy && buffers[i].dmabuf >= 0) {
            buffer->import = gpu_import(gpu, buffers[i].dmabuf, buffers[i].bytes);
        }
        if (buffer->import.handle) {
            imported++;
        } else if (gpu->chosen.traits.cpu) {
            buffer->wrapped = clCreateBuffer(gpu->context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
                                             plan->feed.bytes, buffers[i].data, NULL);
        }
    }
    if (gpu->settings.zero_copy && imported < count) {
        log_info("opencl.zero_copy: %s imported %d of the camera's %d buffers; the others take the "
                 "usual way",
                 gpu->chosen.traits.name, imported, count);
    }
}

struct gpu_memory *gpu_frame(struct gpu_plan *plan)
{
    return &plan->feed.frame;
}

bool gpu_frame_as_plane(struct gpu_plan *plan, int stride)
{
    const struct gpu *gpu = plan->gpu;
    // Only an upload can fill an image; what is read in place is always a buffer.
    if (gpu_uses_images(plan) && gpu->upload_queue && !gpu->chosen.traits.cpu &&
        !gpu->settings.zero_copy) {
        plan->feed.plane_stride = stride;
        plan->feed.frame.image_width = stride / 4;
    }
    return !gpu_uses_images(plan) || plan->feed.plane_stride;
}

uint8_t *gpu_landing(struct gpu_plan *plan)
{
    return plan->feed.slots[plan->feed.turn].mapped;
}

static cl_int write_frame(struct gpu_feed *feed, cl_command_queue queue, cl_mem buffer,
                          const uint8_t *data)
{
    feed->uploaded = buffer;
    cl_int status = CL_SUCCESS;
    if (feed->plane_stride) {
        const size_t origin[3] = {0};
        const size_t region[3] = {feed->frame.image_width, feed->bytes / feed->plane_stride, 1};
        status =
            clEnqueueWriteImage(queue, buffer, CL_FALSE, origin, region, 0, 0, data, 0, NULL, NULL);
    } else {
        status = clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, feed->bytes, data, 0, NULL, NULL);
    }
    return status ? status : clFlush(queue);
}

static cl_int upload(struct gpu_plan *plan, const struct frame *frame)
{
    struct gpu_feed *feed = &plan->feed;
    const struct gpu *gpu = plan->gpu;
    const struct feed_buffer *buffer = frame->buffer >= 0 ? &feed->buffers[frame->buffer] : NULL;
    if (buffer && buffer->import.handle) {
        feed->imported = &buffer->import;
        feed->uploaded = buffer->import.handle;
        return CL_SUCCESS;
    }
    if (buffer && buffer->wrapped) {
        // A write from a buffer's own host memory copies nothing: it only announces the change.
        return write_frame(feed, gpu->queue, buffer->wrapped, frame->data);
    }
    struct feed_slot *slot = &feed->slots[feed->turn];
    feed->turn = !feed->turn;
    if (slot->copy) {
        // With nothing to overlap, the kernels' own queue saves a wait.
        feed->upload_queued = plan->run.under_way;
        return write_frame(feed, plan->run.under_way ? gpu->upload_queue : gpu->queue,
                           slot->copy->handle, frame->data);
    }
    if (frame->data != slot->mapped) {
        memcpy(slot->mapped, frame->data, feed->bytes);
    }
    feed->unmapped = slot;
    feed->uploaded = slot->landing;
    return unmap_landing(plan, slot);
}

bool gpu_upload(struct gpu_plan *plan, const struct frame *frame, struct error *error)
{
    plan->feed.imported = NULL;
    return gpu_check(upload(plan, frame), "uploading a frame", error);
}

cl_int gpu_feed_before_kernels(struct gpu_plan *plan)
{
    struct gpu_feed *feed = &plan->feed;
    feed->frame.handle = feed->uploaded;
    if (feed->upload_queued) {
        // An event would order the two queues too, but it is an object made for each frame.
        feed->upload_queued = false;
        return clFinish(plan->gpu->upload_queue);
    }
    if (feed->imported && feed->imported->acquire) {
        return feed->imported->acquire(plan->gpu->queue, 1, &feed->uploaded, 0, NULL, NULL);
    }
    return CL_SUCCESS;
}

cl_int gpu_feed_after_kernels(struct gpu_plan *plan)
{
    struct gpu_feed *feed = &plan->feed;
    if (feed->unmapped) {
        struct feed_slot *slot = feed->unmapped;
        feed->unmapped = NULL;
        return map_landing(plan, slot, CL_FALSE);
    }
    if (feed->imported && feed->imported->release) {
        return feed->imported->release(plan->gpu->queue, 1, &feed->uploaded, 0, NULL, NULL);
    }
    return CL_SUCCESS;
}
