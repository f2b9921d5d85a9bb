// No driver at hand imports DMA buffers, so this program stands in front of the real one and adds
// the extensions: a memfd is the DMA buffer, and importing maps it. It checks the order of the
// calls and the fallback, not any hardware.
#include "support/measure.h"
#include "support/near.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIDE = 64, BYTES = SIDE * SIDE, BUFFERS = 2, PAGE_BYTES = 4096 };

#define REAL(call) ((__typeof__(&(call)))dlsym(RTLD_NEXT, #call))

static const char *extensions;
static size_t padding; // that Qualcomm's driver wants after a buffer, in bytes
static bool refusing;
// i: import, a: acquire, k: kernel, r: release, w: a write from the host.
static char calls[64];

static void note(char call)
{
    calls[MIN(strlen(calls), sizeof calls - 2)] = call;
}

static cl_mem map_descriptor(cl_context context, int fd, size_t size, cl_int *status)
{
    note('i');
    assert_int_equal(size, lseek(fd, 0, SEEK_END));
    *status = CL_INVALID_OPERATION;
    void *data = refusing ? NULL : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return data ? clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, data, status) : NULL;
}

static cl_mem import_arm(cl_context context, cl_mem_flags flags, const intptr_t *properties,
                         void *fd, size_t size, cl_int *status)
{
    assert_true(flags == CL_MEM_READ_ONLY && properties[0] == 0x40B2 && properties[1] == 0x40B4);
    return map_descriptor(context, *(int *)fd, size, status);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_ulong *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *status);
cl_mem clCreateBufferWithProperties(cl_context context, const cl_ulong *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    assert_true(flags == CL_MEM_READ_ONLY && properties[0] == 0x2067 && !host);
    cl_mem buffer = map_descriptor(context, (int)properties[1], size, status);
    if (buffer) {
        close((int)properties[1]);
    }
    return buffer;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    if (!(flags & CL_MEM_EXT_HOST_PTR_QCOM)) {
        return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
    }
    // The extension for DMA buffers has the layout of the one for ION, and another type.
    const cl_mem_ion_host_ptr *memory = host_ptr;
    assert_int_equal(flags, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR | CL_MEM_EXT_HOST_PTR_QCOM);
    assert_int_equal(memory->ext_host_ptr.allocation_type, 0x411D);
    assert_int_equal(memory->ext_host_ptr.host_cache_policy, CL_MEM_HOST_UNCACHED_QCOM);
    assert_true(memory->ion_hostptr && (uintptr_t)memory->ion_hostptr % PAGE_BYTES == 0);
    return map_descriptor(context, memory->ion_filedesc, size + padding, &(cl_int){0});
}

#define HANDOVER(name, letter)                                                                     \
    static cl_int name(cl_command_queue queue, cl_uint count, const cl_mem *buffers,               \
                       cl_uint wait_count, const cl_event *waits, const cl_event *event)           \
    {                                                                                              \
        assert_true(queue &&count == 1 && buffers[0] && !wait_count && !waits && !event);          \
        note(letter);                                                                              \
        return CL_SUCCESS;                                                                         \
    }
HANDOVER(acquire, 'a')
HANDOVER(release, 'r')

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *func_name)
{
    (void)platform;
    if (strcmp(func_name, "clImportMemoryARM") == 0) {
        return (void *)import_arm;
    }
    if (strcmp(func_name, "clEnqueueAcquireExternalMemObjectsKHR") == 0) {
        return (void *)acquire;
    }
    return strcmp(func_name, "clEnqueueReleaseExternalMemObjectsKHR") == 0 ? (void *)release : NULL;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    if (param_name == CL_DEVICE_EXTENSIONS && param_value && extensions) {
        snprintf(param_value, param_value_size, "%s", extensions);
        return CL_SUCCESS;
    }
    if (param_name == CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM ||
        param_name == CL_DEVICE_PAGE_SIZE_QCOM) {
        assert_int_equal(param_value_size, sizeof(size_t));
        *(size_t *)param_value = param_name == CL_DEVICE_PAGE_SIZE_QCOM ? PAGE_BYTES : padding;
        return CL_SUCCESS;
    }
    return REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                 param_value_size_ret);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    note('k');
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                        global_work_size, local_work_size, num_events_in_wait_list,
                                        event_wait_list, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event)
{
    note('w');
    return REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset, size, ptr,
                                      num_events_in_wait_list, event_wait_list, event);
}

struct scenario {
    const char *extensions;
    bool zero_copy, refusing;
    const char *calls; // for three frames
    size_t padding;
};

static void frames_are_read_in_place(void **state)
{
    const struct scenario *scenario = *state;
    struct capture_buffer buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        const int fd = memfd_create("frame", MFD_CLOEXEC);
        assert_int_equal(ftruncate(fd, BYTES), 0);
        // As with NV12M, the descriptor holds only the first of two planes.
        buffers[i] = (struct capture_buffer){
            mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), 2 * BYTES, fd, BYTES};
    }
    struct measure *measure = measure_create();
    memcpy(measure->settings.opencl.device, "cpu", sizeof "cpu");
    measure->settings.opencl.zero_copy = scenario->zero_copy;
    measure->settings.metrics.stats.common.enabled = true;
    measure_plan(measure, layout_grey(SIDE, SIDE));

    extensions = scenario->extensions;
    padding = scenario->padding;
    refusing = scenario->refusing;
    memset(calls, 0, sizeof calls);
    const int first_free_descriptor = dup(0);
    close(first_free_descriptor);
    pipeline_use_buffers(measure->pipeline, buffers, BUFFERS);
    const int next_free_descriptor = dup(0);
    close(next_free_descriptor);
    assert_int_equal(next_free_descriptor, first_free_descriptor);

    for (int n = 0; n < 3; n++) {
        struct error error;
        const struct frame frame = {memset(buffers[n % BUFFERS].data, 51 * (n + 1), BYTES),
                                    n % BUFFERS, 0};
        assert_true(pipeline_upload(measure->pipeline, &frame, &error));
        assert_true(pipeline_start(measure->pipeline, false, &error));
        measure->report = pipeline_finish(measure->pipeline, &error);
        assert_non_null(measure->report);
        assert_near(measure_value(measure, "stats.mean"), 0.2 * (n + 1), 1e-6);
    }
    assert_string_equal(calls, scenario->calls);
    measure_free(measure);
    for (int i = 0; i < BUFFERS; i++) {
        assert_int_equal(close(buffers[i].dmabuf), 0);
    }
}

#define SCENARIO(title, ...)                                                                       \
    {                                                                                              \
        .name = (title), .test_func = frames_are_read_in_place,                                    \
        .initial_state = &(struct scenario)                                                        \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define ARM "cl_arm_import_memory cl_arm_import_memory_dma_buf"
#define KHR "cl_khr_external_memory cl_khr_external_memory_dma_buf"
#define QCOM "cl_qcom_ext_host_ptr cl_qcom_dmabuf_host_ptr"

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENARIO("Arm's import is made once", ARM, true, false, "iikkk", 0),
        SCENARIO("Khronos's is acquired around the kernels", KHR, true, false, "iiakrakrakr", 0),
        SCENARIO("Qualcomm's is made once", QCOM, true, false, "iikkk", 0),
        SCENARIO("Qualcomm's needs room for its padding", QCOM, true, false, "wkwkwk", 64),
        SCENARIO("Qualcomm's may be refused", QCOM, true, true, "iiwkwkwk", 0),
        SCENARIO("a refused import falls back", ARM " " KHR, true, true, "iiiiwkwkwk", 0),
        SCENARIO("a driver with none falls back", "", true, false, "wkwkwk", 0),
        SCENARIO("nothing is imported unless asked", ARM " " KHR, false, false, "wkwkwk", 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
