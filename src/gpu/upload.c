// Gets each frame to the device with as few copies as it allows:
//   an imported DMA buffer               is read in place;
//   a capture buffer, on a CPU           is read in place;
//   a staging buffer, in shared memory   is unmapped and read in place;
//   anything, on a discrete GPU          is uploaded, while the frame before is being measured;
//   anything else                        is copied into a staging buffer.
#include "base/log.h"
#include "gpu/internal.h"

#include <string.h>

static cl_int map_staging(struct gpu_plan *plan, struct staging_slot *slot, cl_bool wait)
{
    const cl_map_flags access =
        plan->uploader.keeps_frames ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
    cl_int status = CL_SUCCESS;
    slot->mapped = clEnqueueMapBuffer(plan->gpu->queue, slot->staging, wait, access, 0,
                                      plan->uploader.bytes, 0, NULL, NULL, &status);
    return status;
}

static cl_int unmap_staging(struct gpu_plan *plan, struct staging_slot *slot)
{
    uint8_t *mapped = slot->mapped;
    slot->mapped = NULL;
    return clEnqueueUnmapMemObject(plan->gpu->queue, slot->staging, mapped, 0, NULL, NULL);
}

void gpu_uploader_create(struct gpu_plan *plan)
{
    struct gpu_uploader *uploader = &plan->uploader;
    for (size_t i = 0; i < COUNT_OF(uploader->slots); i++) {
        struct staging_slot *slot = &uploader->slots[i];
        cl_int status = CL_SUCCESS;
        slot->staging = clCreateBuffer(plan->gpu->context, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR,
                                       uploader->bytes, NULL, &status);
        if (status == CL_SUCCESS) {
            status = map_staging(plan, slot, CL_TRUE);
        }
        if (!gpu_plan_check(plan, status, "taking memory for frames")) {
            return;
        }
        memset(slot->mapped, 0, uploader->bytes);
        if (plan->gpu->upload_queue) {
            const int stride = uploader->plane_stride;
            if (stride) {
                slot->copy =
                    gpu_pixels(plan, "uploaded frames", stride, (int)(uploader->bytes / stride));
            } else {
                slot->copy = gpu_buffer(plan, "uploaded frames", uploader->bytes);
            }
        }
    }
}

void gpu_uploader_release(struct gpu_plan *plan)
{
    gpu_use_buffers(plan, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(plan->uploader.slots); i++) {
        struct staging_slot *slot = &plan->uploader.slots[i];
        if (slot->mapped) {
            unmap_staging(plan, slot);
            clFinish(plan->gpu->queue);
        }
        if (slot->staging) {
            clReleaseMemObject(slot->staging);
        }
    }
}

static void release_buffers(struct gpu_plan *plan)
{
    if (plan->gpu->upload_queue) {
        clFinish(plan->gpu->upload_queue);
    }
    if (plan->gpu->second_queue) {
        clFinish(plan->gpu->second_queue);
    }
    clFinish(plan->gpu->queue);
    for (size_t i = 0; i < COUNT_OF(plan->uploader.buffers); i++) {
        struct driver_buffer *buffer = &plan->uploader.buffers[i];
        if (buffer->wrapped) {
            clReleaseMemObject(buffer->wrapped);
        } else if (buffer->import.handle) {
            clReleaseMemObject(buffer->import.handle);
        }
        *buffer = (struct driver_buffer){0};
    }
}

void gpu_use_buffers(struct gpu_plan *plan, const struct capture_buffer *buffers, int count)
{
    const struct gpu *gpu = plan->gpu;
    release_buffers(plan);
    int imported = 0;
    for (int i = 0; i < count; i++) {
        struct driver_buffer *buffer = &plan->uploader.buffers[i];
        if (buffers[i].bytes < plan->uploader.bytes) {
            continue;
        }
        if (gpu->settings.zero_copy && buffers[i].dmabuf >= 0 &&
            buffers[i].dmabuf_bytes >= plan->uploader.bytes) {
            buffer->import = gpu_import(gpu, &buffers[i], plan->uploader.bytes);
        }
        if (buffer->import.handle) {
            imported++;
        } else if (gpu->chosen.traits.cpu) {
            buffer->wrapped = clCreateBuffer(gpu->context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR,
                                             plan->uploader.bytes, buffers[i].data, NULL);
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
    if (plan->uploader.replacement) {
        return plan->uploader.replacement;
    }
    return &plan->uploader.frame;
}

void gpu_replace_frame(struct gpu_plan *plan, struct gpu_memory *buffer)
{
    plan->uploader.replacement = buffer;
}

bool gpu_frame_as_plane(struct gpu_plan *plan, int stride)
{
    const struct gpu *gpu = plan->gpu;
    // Only an upload can fill an image; what is read in place is always a buffer.
    if (gpu_uses_images(plan) && gpu->upload_queue && !gpu->chosen.traits.cpu &&
        !gpu->settings.zero_copy && !plan->uploader.replacement) {
        plan->uploader.plane_stride = stride;
        plan->uploader.frame.image_width = stride / PIXELS_PER_TEXEL;
    }
    return !gpu_uses_images(plan) || plan->uploader.plane_stride;
}

uint8_t *gpu_staging(struct gpu_plan *plan)
{
    return plan->uploader.slots[plan->uploader.turn].mapped;
}

void gpu_keep_frames(struct gpu_plan *plan)
{
    plan->uploader.keeps_frames = true;
}

// A staging buffer that is mapped again may be at another address.
const uint8_t *gpu_finished_frame(const struct gpu_plan *plan, const struct frame *frame)
{
    const struct staging_slot *slot = plan->uploader.measured.unmapped;
    return slot ? slot->mapped : frame->data;
}

static cl_int write_frame(struct gpu_uploader *uploader, cl_command_queue queue, cl_mem buffer,
                          const uint8_t *data)
{
    uploader->latest.handle = buffer;
    cl_int status = CL_SUCCESS;
    if (uploader->plane_stride) {
        const size_t origin[3] = {0};
        const size_t region[3] = {uploader->frame.image_width,
                                  uploader->bytes / uploader->plane_stride, 1};
        status =
            clEnqueueWriteImage(queue, buffer, CL_FALSE, origin, region, 0, 0, data, 0, NULL, NULL);
    } else {
        status =
            clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, uploader->bytes, data, 0, NULL, NULL);
    }
    if (status != CL_SUCCESS) {
        return status;
    }
    return clFlush(queue);
}

cl_int gpu_uploader_take(struct gpu_plan *plan, const struct frame *frame)
{
    struct gpu_uploader *uploader = &plan->uploader;
    const struct gpu *gpu = plan->gpu;
    const struct driver_buffer *buffer = NULL;
    if (frame->buffer >= 0) {
        buffer = &uploader->buffers[frame->buffer];
    }
    uploader->latest = (struct upload){0};
    if (buffer && buffer->import.handle) {
        uploader->latest = (struct upload){buffer->import.handle, .imported = &buffer->import};
        return CL_SUCCESS;
    }
    if (buffer && buffer->wrapped) {
        // A write from a buffer's own host memory copies nothing: it only announces the change.
        return write_frame(uploader, gpu->queue, buffer->wrapped, frame->data);
    }
    struct staging_slot *slot = &uploader->slots[uploader->turn];
    uploader->turn = !uploader->turn;
    if (slot->copy) {
        // With nothing to overlap, the kernels' own queue saves a wait.
        uploader->upload_queued = plan->run.under_way;
        return write_frame(uploader, plan->run.under_way ? gpu->upload_queue : gpu->queue,
                           slot->copy->handle, frame->data);
    }
    if (frame->data != slot->mapped) {
        memcpy(slot->mapped, frame->data, uploader->bytes);
    }
    uploader->latest = (struct upload){slot->staging, .unmapped = slot};
    return unmap_staging(plan, slot);
}

cl_int gpu_uploader_before_kernels(struct gpu_plan *plan)
{
    struct gpu_uploader *uploader = &plan->uploader;
    uploader->measured = uploader->latest;
    const struct upload *upload = &uploader->measured;
    uploader->frame.handle = upload->handle;
    if (uploader->upload_queued) {
        // An event would order the two queues too, but it is an object made for each frame.
        uploader->upload_queued = false;
        return clFinish(plan->gpu->upload_queue);
    }
    if (upload->imported && upload->imported->acquire) {
        return upload->imported->acquire(plan->gpu->queue, 1, &upload->handle, 0, NULL, NULL);
    }
    return CL_SUCCESS;
}

cl_int gpu_uploader_after_kernels(struct gpu_plan *plan)
{
    const struct upload *upload = &plan->uploader.measured;
    if (upload->unmapped) {
        return map_staging(plan, upload->unmapped, CL_FALSE);
    }
    if (upload->imported && upload->imported->release) {
        return upload->imported->release(plan->gpu->queue, 1, &upload->handle, 0, NULL, NULL);
    }
    return CL_SUCCESS;
}
