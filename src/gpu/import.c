// Imports a DMA buffer through Arm's extension, Khronos's or Qualcomm's. Their names and numbers
// are spelled out here because older OpenCL headers and loaders lack them.
#include "gpu/internal.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    IMPORT_TYPE_ARM = 0x40B2,
    IMPORT_TYPE_DMA_BUF_ARM = 0x40B4,
    EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR = 0x2067,
    DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM = 0x40A0,
    DEVICE_PAGE_SIZE_QCOM = 0x40A1,
    MEM_HOST_UNCACHED_QCOM = 0x40A4,
    MEM_DMABUF_HOST_PTR_QCOM = 0x411D,
    MEM_EXT_HOST_PTR_QCOM = 1 << 29,
};

typedef cl_mem (*import_arm_call)(cl_context, cl_mem_flags, const intptr_t *, void *, size_t,
                                  cl_int *);
typedef cl_mem (*create_buffer_call)(cl_context, const cl_ulong *, cl_mem_flags, size_t, void *,
                                     cl_int *);

static void *extension_call(const struct gpu *gpu, const char *name)
{
    return clGetExtensionFunctionAddressForPlatform(gpu->chosen.platform, name);
}

static struct gpu_import import_arm(const struct gpu *gpu, int dmabuf, size_t bytes)
{
    const import_arm_call import = (import_arm_call)extension_call(gpu, "clImportMemoryARM");
    if (!import) {
        return (struct gpu_import){0};
    }
    const intptr_t properties[] = {IMPORT_TYPE_ARM, IMPORT_TYPE_DMA_BUF_ARM, 0};
    cl_int status = CL_SUCCESS;
    return (struct gpu_import){
        .handle = import(gpu->context, CL_MEM_READ_ONLY, properties, &dmabuf, bytes, &status),
    };
}

static struct gpu_import import_khr(const struct gpu *gpu, int dmabuf, size_t bytes)
{
    const create_buffer_call create =
        (create_buffer_call)dlsym(RTLD_DEFAULT, "clCreateBufferWithProperties");
    struct gpu_import import = {
        .acquire = (gpu_handover)extension_call(gpu, "clEnqueueAcquireExternalMemObjectsKHR"),
        .release = (gpu_handover)extension_call(gpu, "clEnqueueReleaseExternalMemObjectsKHR"),
    };
    if (!create || !import.acquire || !import.release) {
        return import;
    }
    // A successful import takes the descriptor over, so it gets one of its own.
    const int copy = fcntl(dmabuf, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0) {
        const cl_ulong properties[] = {EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, copy, 0};
        cl_int status = CL_SUCCESS;
        import.handle = create(gpu->context, properties, CL_MEM_READ_ONLY, bytes, NULL, &status);
        if (!import.handle) {
            close(copy);
        }
    }
    return import;
}

// The driver may read some bytes past the end of what it is given, and maps whole pages of its own.
static bool suits_qcom(const struct gpu *gpu, const struct capture_buffer *buffer,
                       size_t frame_bytes)
{
    cl_device_id device = gpu->chosen.device;
    size_t padding = 0;
    size_t page = 0;
    if (clGetDeviceInfo(device, DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM, sizeof padding, &padding,
                        NULL) != CL_SUCCESS ||
        clGetDeviceInfo(device, DEVICE_PAGE_SIZE_QCOM, sizeof page, &page, NULL) != CL_SUCCESS) {
        return false;
    }
    const bool aligned = page > 0 && (uintptr_t)buffer->data % page == 0;
    return aligned && frame_bytes + padding <= buffer->dmabuf_bytes;
}

static struct gpu_import import_qcom(const struct gpu *gpu, const struct capture_buffer *buffer,
                                     size_t frame_bytes)
{
    if (!suits_qcom(gpu, buffer, frame_bytes)) {
        return (struct gpu_import){0};
    }
    // Only the camera writes these buffers, so the host's caches hold nothing for the GPU to see.
    struct {
        cl_uint allocation_type, host_cache_policy;
        int descriptor;
        void *mapping;
    } memory = {MEM_DMABUF_HOST_PTR_QCOM, MEM_HOST_UNCACHED_QCOM, buffer->dmabuf, buffer->data};
    const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR | MEM_EXT_HOST_PTR_QCOM;
    return (struct gpu_import){
        .handle = clCreateBuffer(gpu->context, flags, frame_bytes, &memory, NULL),
    };
}

struct gpu_import gpu_import(const struct gpu *gpu, const struct capture_buffer *buffer,
                             size_t frame_bytes)
{
    char extensions[GPU_LONGEST_TEXT] = "";
    clGetDeviceInfo(gpu->chosen.device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
    struct gpu_import import = {0};
    if (strstr(extensions, "cl_arm_import_memory")) {
        import = import_arm(gpu, buffer->dmabuf, buffer->dmabuf_bytes);
    }
    if (!import.handle && strstr(extensions, "cl_khr_external_memory_dma_buf")) {
        import = import_khr(gpu, buffer->dmabuf, buffer->dmabuf_bytes);
    }
    if (!import.handle && strstr(extensions, "cl_qcom_dmabuf_host_ptr")) {
        import = import_qcom(gpu, buffer, frame_bytes);
    }
    return import;
}
