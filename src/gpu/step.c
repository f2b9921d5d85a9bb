// The steps of a frame: recorded once, then enqueued for each frame.
#include "base/hash.h"
#include "gpu/internal.h"

#include <assert.h>
#include <string.h>

enum { MAX_PRIVATE_BYTES = 4 * MIB }; // for one work-group on a CPU

static void check_device_limits(struct gpu_plan *plan, const struct gpu_style *style)
{
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    const size_t x = style->group[0];
    const size_t y = style->group[1];
    if (x * y > traits->max_group || x > traits->max_group_sides[0] ||
        y > traits->max_group_sides[1]) {
        gpu_fail(
            plan, EX_CONFIG,
            "%s = [%zu, %zu] is %zu work-items, and the limit of %s is %zu (at most %zu across "
            "and %zu down): choose a smaller shape, such as [8, 8]",
            style->key, x, y, x * y, traits->name, traits->max_group, traits->max_group_sides[0],
            traits->max_group_sides[1]);
    }
}

struct gpu_style gpu_style(struct gpu_plan *plan, const int work_group[2], const char *key)
{
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    const struct gpu_settings *settings = &plan->gpu->settings;
    const bool given = work_group[0] > 0;
    bool tile = settings->kernels == FAMILY_TILE;
    if (settings->kernels == FAMILY_AUTO) {
        tile = given || !traits->likes_strips;
    }
    struct gpu_style style = {
        .tile = tile,
        .group = {1, 1},
        .strip_width = settings->strip_width,
        .key = given ? key : NULL,
    };
    if (style.tile && given) {
        memcpy(style.group, work_group, sizeof style.group);
        check_device_limits(plan, &style);
    } else if (style.tile) {
        for (int axis = 0; 2 * (size_t)style.group[0] * style.group[1] <= plan->gpu->default_group;
             axis = !axis) {
            style.group[axis] *= 2;
        }
    }
    return style;
}

void gpu_stage(struct gpu_plan *plan, const char *name, int every)
{
    plan->stage = name;
    plan->every = every;
    plan->inspection = false;
    plan->queue = GPU_IN_ORDER;
}

void gpu_choose_queue(struct gpu_plan *plan, enum gpu_queue queue)
{
    plan->queue = queue;
}

void gpu_inspection_stage(struct gpu_plan *plan, const char *name)
{
    gpu_stage(plan, name, 1);
    plan->inspection = true;
}

static struct gpu_step *add_step(struct gpu_plan *plan, struct gpu_step values)
{
    struct gpu_step *step = gpu_host(plan, sizeof *step);
    if (!step) {
        return NULL;
    }
    *step = values;
    step->stage = plan->stage;
    step->every = plan->every;
    step->queue = plan->queue;
    if (plan->inspection) {
        step->when = GPU_IF_INSPECTING;
    }
    struct gpu_step **end = &plan->steps;
    while (*end) {
        end = &(*end)->next;
    }
    *end = step;
    return step;
}

static void check_kernel_limits(struct gpu_plan *plan, const struct gpu_step *step)
{
    const struct gpu_style *style = &step->program->style;
    const struct gpu_candidate *chosen = &plan->gpu->chosen;
    size_t limit = chosen->traits.max_group;
    cl_ulong local_bytes = 0;
    clGetKernelWorkGroupInfo(step->kernel, chosen->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                             &limit, NULL);
    clGetKernelWorkGroupInfo(step->kernel, chosen->device, CL_KERNEL_LOCAL_MEM_SIZE,
                             sizeof local_bytes, &local_bytes, NULL);
    if (step->local[0] * step->local[1] > limit && !style->key) {
        plan->gpu->default_group = limit;
        plan->worth_retrying = limit > 0;
        gpu_fail(plan, EX_UNAVAILABLE, "%s cannot run %s", chosen->traits.name, step->kernel_name);
    } else if (step->local[0] * step->local[1] > limit) {
        gpu_fail(plan, EX_CONFIG,
                 "%s = [%zu, %zu] is %zu work-items, and the limit of %s for the kernel %s is %zu: "
                 "choose a smaller shape",
                 style->key, step->local[0], step->local[1], step->local[0] * step->local[1],
                 chosen->traits.name, step->kernel_name, limit);
    }
    gpu_require_local_memory(plan, local_bytes);
}

void gpu_require_local_memory(struct gpu_plan *plan, size_t bytes)
{
    const struct gpu_traits *traits = gpu_plan_traits(plan);
    if (bytes > traits->local_bytes) {
        gpu_fail(plan, EX_CONFIG,
                 "%s needs %zu bytes of local memory, and the limit of %s is %zu: lower its sigma, "
                 "kernel_size or work_group, or set opencl.kernels = \"strip\"",
                 plan->stage, bytes, traits->name, (size_t)traits->local_bytes);
    }
}

// PoCL keeps a whole work-group's private arrays on one thread's stack, and crashes past its end.
void gpu_require_private_memory(struct gpu_plan *plan, const struct gpu_style *style, size_t bytes)
{
    const size_t limit = MAX_PRIVATE_BYTES / bytes;
    if (gpu_plan_traits(plan)->cpu && style->key &&
        (size_t)style->group[0] * style->group[1] > limit) {
        gpu_fail(plan, EX_CONFIG,
                 "%s = [%d, %d] is too large: with this sigma, the limit of %s is %zu work-items; "
                 "choose a smaller shape",
                 style->key, style->group[0], style->group[1], gpu_plan_traits(plan)->name, limit);
    }
}

// PoCL compiles a kernel at its first launch, and again for a grid too wide for 16 bits. So a
// binary serves only the launches that it has seen, in whatever order and number.
static void note_launch(const struct gpu_plan *plan, struct gpu_step *step)
{
    const bool wide = MAX(step->global[0], step->global[1]) >= UINT16_MAX;
    step->variant = hash_bytes(HASH_START + wide, step->kernel_name, strlen(step->kernel_name));
    const struct gpu_step *first = plan->steps;
    while (first->program != step->program || first->variant != step->variant) {
        first = first->next;
    }
    if (first == step) {
        step->program->launches += step->variant;
    }
}

void gpu_launch(struct gpu_plan *plan, struct gpu_program *program, const char *kernel, int columns,
                int rows, const struct gpu_argument *arguments, size_t count)
{
    struct gpu_argument *copy = gpu_host(plan, count * sizeof *copy);
    struct gpu_step *step =
        add_step(plan, (struct gpu_step){.kind = STEP_LAUNCH, .program = program});
    if (!step) {
        return;
    }
    assert(columns > 0 && rows > 0);
    step->arguments = memcpy(copy, arguments, count * sizeof *copy);
    step->argument_count = count;
    step->kernel_name = kernel;
    step->local[0] = program->style.group[0];
    step->local[1] = program->style.group[1];
    step->global[0] = step->local[0] * columns;
    step->global[1] = step->local[1] * rows;
    note_launch(plan, step);
}

static uint64_t hash_programs(const struct gpu_plan *plan)
{
    uint64_t hash = HASH_START;
    for (const struct gpu_step *step = plan->steps; step; step = step->next) {
        if (step->kind == STEP_LAUNCH) {
            hash = hash_bytes(hash, &step->program->key, sizeof step->program->key);
        }
    }
    return hash;
}

void gpu_note_progress(const struct gpu_plan *plan, enum gpu_phase phase,
                       const struct gpu_step *done)
{
    if (!plan->gpu->on_progress) {
        return;
    }
    int place = 0;
    int count = 0;
    for (const struct gpu_step *step = plan->steps; step; step = step->next) {
        count++;
        if (step == done) {
            place = count;
        }
    }
    const int before = phase == GPU_LAUNCHING ? count : 0;
    plan->gpu->on_progress(100 * (before + place) / MAX(2 * count, 1));
}

void gpu_create_kernels(struct gpu_plan *plan)
{
    if (plan->failed) {
        return;
    }
    for (struct gpu_step *step = plan->steps; step; step = step->next) {
        if (step->kind == STEP_LAUNCH && !step->program->key) {
            step->program->key = gpu_program_key(plan, step->program);
        }
    }
    plan->gpu->wanted_programs = hash_programs(plan);
    for (struct gpu_step *step = plan->steps; step && !plan->failed; step = step->next) {
        if (step->kind != STEP_LAUNCH || !gpu_build_program(plan, step->program)) {
            continue;
        }
        cl_int status = CL_SUCCESS;
        step->kernel = clCreateKernel(step->program->handle, step->kernel_name, &status);
        plan->stage = step->stage; // for messages
        if (gpu_plan_check(plan, status, step->kernel_name)) {
            check_kernel_limits(plan, step);
        }
        gpu_note_progress(plan, GPU_BUILDING, step);
    }
}

void gpu_clear_when(struct gpu_plan *plan, struct gpu_memory *memory, enum gpu_when when)
{
    add_step(plan, (struct gpu_step){.kind = STEP_CLEAR, .when = when, .memory = memory});
}

void gpu_clear(struct gpu_plan *plan, struct gpu_memory *memory)
{
    gpu_clear_when(plan, memory, GPU_ALWAYS);
}

void *gpu_read(struct gpu_plan *plan, struct gpu_memory *memory, size_t bytes, enum gpu_when when)
{
    void *host = gpu_read_target(plan, bytes);
    add_step(plan,
             (struct gpu_step){
                 .kind = STEP_READ, .when = when, .memory = memory, .host = host, .bytes = bytes});
    return plan->failed ? NULL : host;
}

void *gpu_write(struct gpu_plan *plan, struct gpu_memory *buffer, size_t bytes)
{
    void *host = gpu_read_target(plan, bytes);
    add_step(plan,
             (struct gpu_step){.kind = STEP_WRITE, .memory = buffer, .host = host, .bytes = bytes});
    return plan->failed ? NULL : host;
}

static bool varies(const struct gpu_plan *plan, const struct gpu_argument *argument)
{
    return argument->kind == GPU_ARGUMENT_FRAME_NUMBER ||
           argument->kind == GPU_ARGUMENT_RESULTS_OFFSET ||
           argument->kind == GPU_ARGUMENT_INSPECTING || argument->memory == &plan->uploader.frame;
}

// Wraps the count to fit an int. Both constants are multiples of 6, so rings of 2 or 3 frames stay
// in step, and the count never returns to 0.
static cl_int frame_number(uint64_t runs)
{
    const uint64_t restart = 6 * 0x1000;
    const uint64_t period = 6 * 0x8000000;
    if (runs < restart) {
        return (cl_int)runs;
    }
    return (cl_int)(restart + (runs - restart) % period);
}

static cl_int bind_memory(cl_kernel kernel, cl_uint index, const struct gpu_memory *memory)
{
    return clSetKernelArg(kernel, index, sizeof(cl_mem), memory ? &memory->handle : NULL);
}

// Sets either the arguments that vary from frame to frame, or the others.
static cl_int bind(const struct gpu_plan *plan, const struct gpu_step *step, bool varying)
{
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < step->argument_count && status == CL_SUCCESS; i++) {
        const struct gpu_argument *argument = &step->arguments[i];
        if (varies(plan, argument) != varying) {
            continue;
        }
        if (argument->kind == GPU_ARGUMENT_RESULTS) {
            status = bind_memory(step->kernel, i, plan->results);
            continue;
        }
        if (argument->kind == GPU_ARGUMENT_MEMORY) {
            status = bind_memory(step->kernel, i, argument->memory);
            continue;
        }
        cl_int value = argument->integer;
        if (argument->kind == GPU_ARGUMENT_FRAME_NUMBER) {
            value = frame_number(plan->run.frame / step->every);
        } else if (argument->kind == GPU_ARGUMENT_INSPECTING) {
            value = plan->run.inspecting;
        } else if (argument->kind == GPU_ARGUMENT_RESULTS_OFFSET) {
            value += (cl_int)(plan->result_block * plan->result_count);
        }
        status = clSetKernelArg(step->kernel, i, sizeof value, &value);
    }
    return status;
}

void gpu_bind_steps(struct gpu_plan *plan)
{
    for (const struct gpu_step *step = plan->steps; step && !plan->failed; step = step->next) {
        gpu_plan_check(plan, bind(plan, step, false), step->kernel_name);
    }
}

// Moves a queue's next step to `place`, unless one that runs in order comes before it.
static bool bring_forward(struct gpu_step **place, enum gpu_queue queue)
{
    for (struct gpu_step **link = place; *link && (*link)->queue != GPU_IN_ORDER;
         link = &(*link)->next) {
        struct gpu_step *step = *link;
        if (step->queue == queue) {
            *link = step->next;
            step->next = *place;
            *place = step;
            return true;
        }
    }
    return false;
}

void gpu_alternate_queues(struct gpu_plan *plan)
{
    bool after_first = false;
    for (struct gpu_step **place = &plan->steps; *place; place = &(*place)->next) {
        bool moved = false;
        if (!after_first) {
            moved = bring_forward(place, GPU_FIRST_QUEUE);
        }
        if (!moved) {
            moved = bring_forward(place, GPU_SECOND_QUEUE);
        }
        if (!moved) {
            bring_forward(place, GPU_SECOND_QUEUE_LAST);
        }
        after_first = (*place)->queue < GPU_SECOND_QUEUE;
    }
}

static cl_int enqueue_read(cl_command_queue queue, const struct gpu_step *step)
{
    const struct gpu_memory *memory = step->memory;
    if (!memory->image_width) {
        return clEnqueueReadBuffer(queue, memory->handle, CL_FALSE, 0, step->bytes, step->host, 0,
                                   NULL, NULL);
    }
    const size_t origin[3] = {0};
    const size_t region[3] = {memory->image_width,
                              step->bytes / (PIXELS_PER_TEXEL * memory->image_width), 1};
    return clEnqueueReadImage(queue, memory->handle, CL_FALSE, origin, region, 0, 0, step->host, 0,
                              NULL, NULL);
}

cl_int gpu_enqueue_step(struct gpu_plan *plan, cl_command_queue queue, const struct gpu_step *step)
{
    if (step->kind == STEP_CLEAR) {
        return gpu_enqueue_clear(queue, step->memory);
    }
    if (step->kind == STEP_READ) {
        return enqueue_read(queue, step);
    }
    if (step->kind == STEP_WRITE) {
        return clEnqueueWriteBuffer(queue, step->memory->handle, CL_FALSE, 0, step->bytes,
                                    step->host, 0, NULL, NULL);
    }
    const cl_int status = bind(plan, step, true);
    if (status != CL_SUCCESS) {
        return status;
    }
    return clEnqueueNDRangeKernel(queue, step->kernel, 2, NULL, step->global, step->local, 0, NULL,
                                  NULL);
}
