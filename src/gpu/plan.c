// What every part of a plan rests on: its host memory, and its first failure.
#include "gpu/internal.h"

#include <stdarg.h>

void gpu_fail(struct gpu_plan *plan, int code, const char *format, ...)
{
    if (plan->failed) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(plan->error.message, sizeof plan->error.message, format, arguments);
    va_end(arguments);
    plan->error.code = code;
    plan->failed = true;
}

void *gpu_host(struct gpu_plan *plan, size_t bytes)
{
    if (plan->failed) {
        return NULL;
    }
    void *memory = arena_alloc(&plan->arena, bytes);
    if (!memory) {
        gpu_fail(plan, EX_OSERR,
                 "the plan needs over %zu MiB of memory, which cannot be had: use smaller frames "
                 "or fewer stages",
                 (plan->arena.bytes + bytes) / MIB);
    }
    return memory;
}

const struct gpu_traits *gpu_plan_traits(const struct gpu_plan *plan)
{
    return &plan->gpu->chosen.traits;
}

bool gpu_plan_check(struct gpu_plan *plan, cl_int status, const char *action)
{
    if (!plan->failed) {
        plan->failed = !gpu_check(status, action, &plan->error);
    }
    return !plan->failed;
}
