// A plan is all the device memory and every launch for frames of one layout. Stages describe their
// work once; running a frame replays the description and creates nothing.
//
// The first failure sticks to the plan, and later calls do nothing and return NULL, so planning
// code needs no checks of its own: gpu_plan_seal() reports it. The plan owns all that it returns.
#pragma once

#include "base/arena.h"
#include "gpu/device.h"

struct gpu_plan;
struct gpu_memory;
struct gpu_program;

// Host memory that lives as long as the plan and counts in it. Zeroed; NULL after a failure.
void *gpu_host(struct gpu_plan *plan, size_t bytes);
void gpu_fail(struct gpu_plan *plan, int code, const char *format, ...) PRINTF_LIKE(3);
const struct gpu_traits *gpu_plan_traits(const struct gpu_plan *plan);

// --- Device memory. Labels are string literals, shown by `camstat check`.

// Zeroed once; keeps its contents from frame to frame.
struct gpu_memory *gpu_buffer(struct gpu_plan *plan, const char *label, size_t bytes);
// One buffer, of the largest size asked for, shared by all who use this label.
struct gpu_memory *gpu_scratch(struct gpu_plan *plan, const char *label, size_t bytes);
// A buffer that starts as a copy of `data`.
struct gpu_memory *gpu_constant(struct gpu_plan *plan, const char *label, const void *data,
                                size_t bytes);
// An 8-bit plane in the configured storage: an RGBA image with four pixels to a texel, or a buffer.
struct gpu_memory *gpu_pixels(struct gpu_plan *plan, const char *label, int stride, int height);
bool gpu_uses_images(const struct gpu_plan *plan);

// Between frames: fills a buffer from one of the same size in another plan, on any device.
bool gpu_copy_across(const struct gpu_plan *plan, const struct gpu_memory *buffer,
                     const struct gpu_plan *other_plan, const struct gpu_memory *other);

// A part of the one small block that is zeroed before each frame and read back after it.
struct gpu_results {
    int offset;
    const uint32_t *words; // of the frame that finished last
};

struct gpu_results *gpu_results(struct gpu_plan *plan, size_t words);

// A sum that a kernel kept with add_wide().
static inline uint64_t gpu_wide(const uint32_t *words)
{
    return (uint64_t)words[1] << 32 | words[0];
}

// --- Programs.

// How a stage runs on this device with this configuration.
struct gpu_style {
    bool tile;       // tile kernels, or else strip kernels
    int group[2];    // the work-group: 1 x 1 for strip kernels
    int strip_width; // in pixels, a multiple of 64
    const char *key; // the setting that gave the shape, or NULL for the default
};

// `work_group` is the stage's setting, {0, 0} if not given; `key` is a literal that names it.
struct gpu_style gpu_style(struct gpu_plan *plan, const int work_group[2], const char *key);

// Refuses the stage, with the device's limit, before a compiler can fail less clearly.
void gpu_require_local_memory(struct gpu_plan *plan, size_t bytes);
// For a tile kernel whose private arrays can be large: `bytes` for each work-item.
void gpu_require_private_memory(struct gpu_plan *plan, const struct gpu_style *style, size_t bytes);

// The rows of work-groups to launch for a kernel that has local memory and FOR_EACH_TILE_ROW.
int gpu_tile_rows(const struct gpu_plan *plan, int columns, int rows);

// Macros baked into a program. Keep frame sizes out: each new text is a new compilation.
struct gpu_defines {
    char text[16 * KIB];
    size_t length;
};

void gpu_define(struct gpu_defines *defines, const char *name, int value);
// A list with commas, for an array's initialiser. A list of one is a plain number.
void gpu_define_ints(struct gpu_defines *defines, const char *name, const int *values, int count);
void gpu_define_floats(struct gpu_defines *defines, const char *name, const double *values,
                       int count);

// The program in a file such as "cl/edges/tile.cl", a literal. Besides `defines`, which may be
// NULL, it sees TILE, GROUP_X, GROUP_Y, STRIP_WIDTH and PLANE_IMAGE.
struct gpu_program *gpu_program(struct gpu_plan *plan, const char *path,
                                const struct gpu_style *style, const struct gpu_defines *defines);

// --- Steps, which run in the order of these calls unless their stage chooses a queue.

// A discrete GPU or a CPU has two queues, so that a chain of small launches runs beside large ones.
// A stage may choose one if it writes nothing that another stage uses, and reads nothing that a
// later one writes. The others run in order on the first queue, and the second waits for those
// before it.
enum gpu_queue {
    GPU_IN_ORDER,
    GPU_FIRST_QUEUE,
    GPU_SECOND_QUEUE,
    GPU_SECOND_QUEUE_LAST, // for a short stage, which is not to hold up a long one
};

// For the rest of this stage.
void gpu_choose_queue(struct gpu_plan *plan, enum gpu_queue queue);

struct gpu_argument {
    enum {
        GPU_ARGUMENT_INTEGER,
        GPU_ARGUMENT_REAL,
        GPU_ARGUMENT_MEMORY,
        GPU_ARGUMENT_RESULTS,
        GPU_ARGUMENT_RESULTS_OFFSET,
        GPU_ARGUMENT_FRAME_NUMBER,
        GPU_ARGUMENT_INSPECTING,
    } kind;
    union {
        int32_t integer;
        float real;
    };
    const struct gpu_memory *memory;
};

// clang-format off
#define GPU_INT(value) {.integer = (value)}
#define GPU_FLOAT(value) {.kind = GPU_ARGUMENT_REAL, .real = (float)(value)}
// NULL gives the kernel a null pointer.
#define GPU_MEMORY(buffer) {.kind = GPU_ARGUMENT_MEMORY, .memory = (buffer)}
// Matches RESULTS_PARAMS in cl/lib/results.cl.
#define GPU_RESULTS(part) {.kind = GPU_ARGUMENT_RESULTS},                                      \
    {.kind = GPU_ARGUMENT_RESULTS_OFFSET, .integer = (part) ? (part)->offset : 0}
// An int: how often this stage has run on this input. It wraps in step with every ring of 2 or 3,
// and never to 0.
#define GPU_FRAME_NUMBER {.kind = GPU_ARGUMENT_FRAME_NUMBER}
// An int: whether this frame is inspected.
#define GPU_INSPECTING {.kind = GPU_ARGUMENT_INSPECTING}
// clang-format on

// Launches columns x rows work-groups of the program's style.
#define GPU_LAUNCH(plan, program, kernel, columns, rows, ...)                                      \
    gpu_launch(plan, program, kernel, columns, rows, (const struct gpu_argument[]){__VA_ARGS__},   \
               COUNT_OF(((const struct gpu_argument[]){__VA_ARGS__})))

void gpu_launch(struct gpu_plan *plan, struct gpu_program *program, const char *kernel, int columns,
                int rows, const struct gpu_argument *arguments, size_t count);

enum gpu_when { GPU_ALWAYS, GPU_IF_INSPECTING };

// Both zero a buffer.
void gpu_clear(struct gpu_plan *plan, struct gpu_memory *memory);
void gpu_clear_when(struct gpu_plan *plan, struct gpu_memory *memory, enum gpu_when when);

// Copies the first `bytes` to the host memory returned, which is valid once a frame has finished.
void *gpu_read(struct gpu_plan *plan, struct gpu_memory *memory, size_t bytes, enum gpu_when when);
// Fills the first `bytes` from the host memory returned, which may change between frames.
void *gpu_write(struct gpu_plan *plan, struct gpu_memory *buffer, size_t bytes);
