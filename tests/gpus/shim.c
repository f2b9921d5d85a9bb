// Preloaded beside Mesa's no-op DRM shim. Fills that shim's gaps, and says on stderr which kernels
// Mesa's statistics are for, and how much memory a Mali was asked for.
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/eventfd.h>

#define NEXT(call) ((__typeof__(&(call)))dlsym(RTLD_NEXT, #call))

// From the kernel's drm headers, of which Debian 12 lacks panthor's.
#define PANFROST_CREATE_BO 0xc0186442U
#define PANTHOR_BO_CREATE 0xc0186445U
#define GEM_CLOSE 0x40086409U
enum { PANFROST_BO_HEAP = 2, MSM_SUBMITQUEUE_QUERY = 12 };

int drmSyncobjExportSyncFile(int fd, uint32_t handle, int *fence);
int drmCommandWriteRead(int fd, unsigned long command, void *data, unsigned long size);
int drmIoctl(int fd, unsigned long request, void *data);

static long sizes[1 << 16], in_use, peak;

int drmSyncobjExportSyncFile(int fd, uint32_t handle, int *fence)
{
    (void)fd;
    (void)handle;
    *fence = eventfd(1, 0);
    return 0;
}

// The shim leaves an Adreno's count of faults unset.
int drmCommandWriteRead(int fd, unsigned long command, void *data, unsigned long size)
{
    if (command == MSM_SUBMITQUEUE_QUERY) {
        **(long **)data = 0;
    }
    return NEXT(drmCommandWriteRead)(fd, command, data, size);
}

// Heaps are left out, since they grow only on demand.
int drmIoctl(int fd, unsigned long request, void *data)
{
    const int status = NEXT(drmIoctl)(fd, request, data);
    const uint32_t *words = data;
    const uint32_t call = request;
    if (call == PANFROST_CREATE_BO && !(words[1] & PANFROST_BO_HEAP)) {
        in_use += sizes[words[2]] = words[0];
    } else if (call == PANTHOR_BO_CREATE) {
        in_use += sizes[words[4]] = words[0];
    } else if (call == GEM_CLOSE) {
        in_use -= sizes[words[0]];
        sizes[words[0]] = 0;
    }
    peak = in_use > peak ? in_use : peak;
    return status;
}

__attribute__((destructor)) static void print_peak(void)
{
    fprintf(stderr, "MEMORY %ld\n", peak);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
    const cl_int status =
        NEXT(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
    char names[1024] = "";
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL);
    fprintf(stderr, "BUILT %s\n", names);
    return status;
}

// Some drivers compile a kernel only when it is first asked about.
cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    cl_kernel kernel = NEXT(clCreateKernel)(program, kernel_name, errcode_ret);
    size_t group = 0;
    clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, NULL);
    fprintf(stderr, "KERNEL %s\n", kernel_name);
    return kernel;
}
