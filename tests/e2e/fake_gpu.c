// Preloaded into camstat by tests. It lists the real driver's CPU a second time, as a GPU named
// $FAKE_GPU, whose faults are chosen by these variables:
//   FAKE_GPU_ALONE      the CPU is not listed
//   FAKE_GPU_LOCKED     it cannot be opened
//   FAKE_GPU_REJECTS    it cannot build a program whose source has this text
//   FAKE_GPU_CRASHES    its compiler crashes
//   FAKE_GPU_CUTS       the kernel of this name leaves out its last row of work-groups
//   FAKE_GPU_DELAY_MS   each launch takes so much longer; FAKE_CPU_DELAY_MS slows the CPU
//   FAKE_GPU_BINARIES   "none" if it gives none, or "refused" if it will not take its own back
//   FAKE_GPU_LOG        a file that gets a line for each build, on either device
#include <CL/cl.h>
#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(call) ((__typeof__(&(call)))dlsym(RTLD_NEXT, #call))

// The GPU's handle is the address of the CPU's.
static _Atomic cl_device_id cpu;
#define GPU ((cl_device_id)&cpu)

// A reload has two at once.
static _Atomic cl_context gpu_contexts[2];
static atomic_uint contexts_opened;

static cl_device_id unmask(cl_device_id device)
{
    return device == GPU ? cpu : device;
}

static bool is_gpus(cl_context context)
{
    return context == gpu_contexts[0] || context == gpu_contexts[1];
}

static bool is_gpus_program(cl_program program)
{
    cl_context context = NULL;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
    return is_gpus(context);
}

static bool is_set_to(const char *name, const char *value)
{
    const char *set = getenv(name);
    return set && strcmp(set, value) == 0;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    const cl_int status =
        REAL(clGetDeviceIDs)(platform, device_type, num_entries, devices, num_devices);
    if (status == CL_SUCCESS && devices && num_devices && num_entries > 1) {
        cpu = devices[0];
        *num_devices = getenv("FAKE_GPU_ALONE") ? 1 : 2;
        devices[*num_devices - 1] = GPU;
    }
    return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    // As long as Qualcomm's, which also ends with the compiler's version.
    char version[256];
    snprintf(version, sizeof version, "build %0200d, compiler 47.11", 0);
    if (device == GPU && (param_name == CL_DEVICE_NAME || param_name == CL_DRIVER_VERSION)) {
        const char *text = param_name == CL_DEVICE_NAME ? getenv("FAKE_GPU") : version;
        if (!text || strlen(text) >= param_value_size) {
            return CL_INVALID_VALUE;
        }
        memcpy(param_value, text, strlen(text) + 1);
        return CL_SUCCESS;
    }
    if (device == GPU && param_name == CL_DEVICE_TYPE) {
        *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
        return CL_SUCCESS;
    }
    if (device == GPU && param_name == CL_DEVICE_IMAGE_SUPPORT) {
        *(cl_bool *)param_value = CL_FALSE; // buffers compile sooner
        return CL_SUCCESS;
    }
    if (device == GPU && param_name == CL_DEVICE_MAX_WORK_GROUP_SIZE) {
        *(size_t *)param_value = 64;
        return CL_SUCCESS;
    }
    return REAL(clGetDeviceInfo)(unmask(device), param_name, param_value_size, param_value,
                                 param_value_size_ret);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void (*pfn_notify)(const char *, const void *, size_t, void *),
                           void *user_data, cl_int *errcode_ret)
{
    if (devices[0] == GPU && getenv("FAKE_GPU_LOCKED")) {
        *errcode_ret = CL_OUT_OF_HOST_MEMORY;
        return NULL;
    }
    cl_device_id real = unmask(devices[0]);
    cl_context context =
        REAL(clCreateContext)(properties, num_devices, &real, pfn_notify, user_data, errcode_ret);
    for (int i = 0; i < 2; i++) {
        if (gpu_contexts[i] == context) {
            gpu_contexts[i] = NULL; // the address has been used again
        }
    }
    if (devices[0] == GPU) {
        gpu_contexts[contexts_opened++ % 2] = context;
    }
    return context;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    return REAL(clCreateCommandQueue)(context, unmask(device), properties, errcode_ret);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    if (is_gpus(context) && is_set_to("FAKE_GPU_BINARIES", "refused")) {
        return NULL;
    }
    cl_device_id real = unmask(device_list[0]);
    return REAL(clCreateProgramWithBinary)(context, num_devices, &real, lengths, binaries,
                                           binary_status, errcode_ret);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    if (param_name == CL_PROGRAM_BINARY_SIZES && is_gpus_program(program) &&
        is_set_to("FAKE_GPU_BINARIES", "none")) {
        memset(param_value, 0, param_value_size);
        return CL_SUCCESS;
    }
    return REAL(clGetProgramInfo)(program, param_name, param_value_size, param_value,
                                  param_value_size_ret);
}

static void log_build(bool on_gpu, bool from_source, const char *options)
{
    const char *path = getenv("FAKE_GPU_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s %s %s\n", on_gpu ? "gpu" : "cpu", from_source ? "source" : "binary",
                options);
        fclose(log);
    }
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
    static _Thread_local char source[1 << 17];
    source[0] = '\0';
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL);
    const bool on_gpu = is_gpus_program(program);
    log_build(on_gpu, source[0], options);
    if (on_gpu && getenv("FAKE_GPU_CRASHES")) {
        raise(SIGKILL);
    }
    const char *rejected = getenv("FAKE_GPU_REJECTS");
    if (on_gpu && rejected && strstr(source, rejected)) {
        return CL_BUILD_PROGRAM_FAILURE;
    }
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret)
{
    return REAL(clGetProgramBuildInfo)(program, unmask(device), param_name, param_value_size,
                                       param_value, param_value_size_ret);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    return REAL(clGetKernelWorkGroupInfo)(kernel, unmask(device), param_name, param_value_size,
                                          param_value, param_value_size_ret);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    cl_context context = NULL;
    char name[64] = "";
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL);
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    const char *delay = getenv(is_gpus(context) ? "FAKE_GPU_DELAY_MS" : "FAKE_CPU_DELAY_MS");
    if (delay) {
        poll(NULL, 0, (int)strtol(delay, NULL, 10));
    }
    size_t size[2] = {global_work_size[0], global_work_size[1]};
    if (is_gpus(context) && is_set_to("FAKE_GPU_CUTS", name)) {
        size[1] -= local_work_size[1];
    }
    if (size[1] == 0) {
        return CL_SUCCESS;
    }
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, size,
                                        local_work_size, num_events_in_wait_list, event_wait_list,
                                        event);
}
