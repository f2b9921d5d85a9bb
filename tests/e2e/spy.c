// Preloaded into camstat by tests. It notes in $SPY_LOG each allocation that camstat's own code
// makes, directly or through libc, and each OpenCL object that it creates or releases. While the
// file $SPY_HANG exists, the device hangs. With $SPY_DISCRETE, it has memory of its own. With
// $SPY_GPU, it claims to be a small GPU. It also notes any unsafe change of the environment.
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_CALLERS = 16 };

struct code {
    uintptr_t start, end;
};

static struct code program, libc;
static int log_fd = -1;

static bool holds(const struct code *code, const void *address)
{
    return (uintptr_t)address >= code->start && (uintptr_t)address < code->end;
}

// Widens a range of one address to the segment around it.
static int widen(struct dl_phdr_info *object, size_t size, void *range)
{
    (void)size;
    struct code *code = range;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        const uintptr_t end = start + object->dlpi_phdr[i].p_memsz;
        if (code->start >= start && code->start < end) {
            *code = (struct code){start, end};
            return 1;
        }
    }
    return 0;
}

__attribute__((constructor)) static void start_spying(void)
{
    void *caller = NULL;
    backtrace(&caller, 1); // the first call loads the unwinder
    program.start = getauxval(AT_ENTRY);
    libc.start = (uintptr_t)dlsym(RTLD_NEXT, "qsort");
    dl_iterate_phdr(widen, &program);
    dl_iterate_phdr(widen, &libc);
    const char *path = getenv("SPY_LOG");
    log_fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
    // Not the compiler child, nor the linker that PoCL runs, unless they must see the same device.
    if (!getenv("SPY_GPU")) {
        unsetenv("LD_PRELOAD");
    }
}

// The first caller outside libc.
static const void *true_caller(const void *caller)
{
    void *callers[MAX_CALLERS];
    const int count = holds(&libc, caller) ? backtrace(callers, MAX_CALLERS) : 0;
    int i = 0;
    while (i < count && callers[i] != caller) {
        i++;
    }
    while (i < count && holds(&libc, callers[i])) {
        i++;
    }
    return i < count ? callers[i] : caller;
}

static void note(const char *name, const void *caller)
{
    caller = log_fd >= 0 ? true_caller(caller) : NULL;
    if (holds(&program, caller)) {
        Dl_info object;
        dladdr(caller, &object);
        char line[128];
        const int length = snprintf(line, sizeof line, "%s %#tx\n", name,
                                    (const char *)caller - (const char *)object.dli_fbase);
        if (write(log_fd, line, length) != length) {
            abort();
        }
    }
}

#define NOTE(name) note(name, __builtin_return_address(0))

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own names
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void *malloc(size_t size)
{
    NOTE("malloc");
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    NOTE("calloc");
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    NOTE("realloc");
    return __libc_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    NOTE("aligned_alloc");
    return __libc_memalign(alignment, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    NOTE("posix_memalign");
    *memptr = __libc_memalign(alignment, size);
    return !*memptr;
}

// Every OpenCL argument is an integer or a pointer, so one signature forwards them all.
#define WORDS(type)                                                                                \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k,        \
        type l, type m, type n
typedef intptr_t opencl_call(WORDS(intptr_t));

static void hang_if_asked(void)
{
    const char *path = getenv("SPY_HANG");
    while (path && access(path, F_OK) == 0) {
        poll(NULL, 0, 20);
    }
}

#define SPY_ON(name, noted)                                                                        \
    opencl_call name;                                                                              \
    intptr_t name(WORDS(intptr_t))                                                                 \
    {                                                                                              \
        if (noted) {                                                                               \
            NOTE(#name);                                                                           \
        } else {                                                                                   \
            hang_if_asked();                                                                       \
        }                                                                                          \
        return ((opencl_call *)dlsym(RTLD_NEXT, #name))(WORDS());                                  \
    }

int32_t clGetDeviceInfo(void *device, uint32_t name, size_t size, void *value, size_t *length);
int32_t clGetDeviceInfo(void *device, uint32_t name, size_t size, void *value, size_t *length)
{
    enum { DEVICE_TYPE = 0x1000, MAX_GROUP = 0x1004, HOST_UNIFIED_MEMORY = 0x1035, TYPE_GPU = 4 };
    __typeof__(clGetDeviceInfo) *real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    const int32_t status = real(device, name, size, value, length);
    if (name == HOST_UNIFIED_MEMORY && value && getenv("SPY_DISCRETE")) {
        *(uint32_t *)value = false;
    }
    if (name == DEVICE_TYPE && value && getenv("SPY_GPU")) {
        *(uint64_t *)value = TYPE_GPU;
    }
    if (name == MAX_GROUP && value && getenv("SPY_GPU")) {
        *(size_t *)value = 64;
    }
    return status;
}

SPY_ON(clCreateBuffer, true)
SPY_ON(clCreateCommandQueue, true)
SPY_ON(clCreateContext, true)
SPY_ON(clCreateImage, true)
SPY_ON(clCreateKernel, true)
SPY_ON(clCreateProgramWithBinary, true)
SPY_ON(clCreateProgramWithSource, true)
SPY_ON(clCreateSubBuffer, true)
SPY_ON(clRetainProgram, true)
SPY_ON(clReleaseCommandQueue, true)
SPY_ON(clReleaseContext, true)
SPY_ON(clReleaseKernel, true)
SPY_ON(clReleaseMemObject, true)
SPY_ON(clReleaseProgram, true)
// These create an event if the argument named is not NULL.
SPY_ON(clEnqueueBarrierWithWaitList, d)
SPY_ON(clEnqueueCopyBuffer, i)
SPY_ON(clEnqueueCopyBufferToImage, i)
SPY_ON(clEnqueueCopyImageToBuffer, i)
SPY_ON(clEnqueueFillBuffer, i)
SPY_ON(clEnqueueFillImage, h)
SPY_ON(clEnqueueMapBuffer, i)
SPY_ON(clEnqueueMarkerWithWaitList, d)
SPY_ON(clEnqueueNDRangeKernel, i)
SPY_ON(clEnqueueReadBuffer, i)
SPY_ON(clEnqueueReadImage, k)
SPY_ON(clEnqueueUnmapMemObject, f)
SPY_ON(clEnqueueWriteBuffer, i)
SPY_ON(clEnqueueWriteBufferRect, n)
SPY_ON(clEnqueueWriteImage, k)

// To add a variable can move the environment, under another thread that is reading it.
int setenv(const char *name, const char *value, int replace)
{
    struct stat tasks;
    const nlink_t links_of_one_thread = 3;
    if (!getenv(name) && stat("/proc/self/task", &tasks) == 0 &&
        tasks.st_nlink > links_of_one_thread) {
        dprintf(log_fd, "added_among_threads %s\n", name);
    }
    int (*next)(const char *, const char *, int) = dlsym(RTLD_NEXT, "setenv");
    return next(name, value, replace);
}
