// A reload opens the device while the running camera still has it. The two then share its context
// and their programs, since PoCL keeps a few kilobytes for good of each program that it loads.
#include "gpu/internal.h"

#include <pthread.h>

struct built_program {
    struct built_program *next;
    uint64_t key;
    cl_program handle;
};

// The lock covers this list, and each member's list of programs.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gpu *open_gpus;

static const struct gpu *find_user_of(cl_device_id device)
{
    const struct gpu *other = open_gpus;
    while (other && other->chosen.device != device) {
        other = other->next_open;
    }
    return other;
}

cl_int gpu_take_context(struct gpu *gpu)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)gpu->chosen.platform, 0};
    cl_int status = CL_SUCCESS;
    pthread_mutex_lock(&lock);
    const struct gpu *other = find_user_of(gpu->chosen.device);
    if (other) {
        gpu->context = other->context;
    } else {
        gpu->context = clCreateContext(properties, 1, &gpu->chosen.device, NULL, NULL, &status);
    }
    if (gpu->context) {
        gpu->next_open = open_gpus;
        open_gpus = gpu;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static cl_program find_in(const struct gpu *gpu, uint64_t key)
{
    for (const struct built_program *built = gpu->programs; built; built = built->next) {
        if (built->key == key) {
            return built->handle;
        }
    }
    return NULL;
}

// Returns another user's program, which the caller must release, or NULL.
static cl_program borrow(const struct gpu *gpu, uint64_t key)
{
    cl_program handle = NULL;
    pthread_mutex_lock(&lock);
    for (const struct gpu *other = open_gpus; other && !handle; other = other->next_open) {
        if (other->context == gpu->context) {
            handle = find_in(other, key);
        }
    }
    if (handle) {
        clRetainProgram(handle);
    }
    pthread_mutex_unlock(&lock);
    return handle;
}

static cl_program find_or_build(struct gpu_plan *plan, const struct gpu_program *program)
{
    struct gpu *gpu = plan->gpu;
    cl_program handle = find_in(gpu, program->key);
    if (handle) {
        return handle;
    }
    struct built_program *built = arena_alloc(&gpu->arena, sizeof *built);
    if (!built) {
        gpu_fail(plan, EX_OSERR, "out of memory");
        return NULL;
    }
    handle = borrow(gpu, program->key);
    if (!handle) {
        handle = gpu_load_or_compile(plan, program);
    }
    if (handle) {
        *built = (struct built_program){gpu->programs, program->key, handle};
        pthread_mutex_lock(&lock);
        gpu->programs = built;
        pthread_mutex_unlock(&lock);
    }
    return handle;
}

bool gpu_build_program(struct gpu_plan *plan, struct gpu_program *program)
{
    if (!program->handle) {
        program->handle = find_or_build(plan, program);
    }
    return program->handle;
}

bool gpu_store_programs(const struct gpu *gpu, struct error *error)
{
    for (const struct built_program *built = gpu->programs; built; built = built->next) {
        if (!gpu_cache_store(built->key, built->handle, error)) {
            return false;
        }
    }
    return true;
}

bool gpu_leave_context(struct gpu *gpu)
{
    pthread_mutex_lock(&lock);
    struct gpu **link = &open_gpus;
    while (*link != gpu) {
        link = &(*link)->next_open;
    }
    *link = gpu->next_open;
    const bool was_last = !find_user_of(gpu->chosen.device);
    pthread_mutex_unlock(&lock);

    for (const struct built_program *built = gpu->programs; built; built = built->next) {
        clReleaseProgram(built->handle);
    }
    return was_last;
}
