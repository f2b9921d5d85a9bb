// Sheets are what filters pass to each other: a plane in plain buffers, whatever the storage. The
// kernels' side is cl/lib/float_plane.cl.
#pragma once

#include "ops/plane.h"

// A pass reads `floats` if there are any, and else `bytes`. It writes whichever are not NULL.
struct sheet {
    int width, height;
    int stride; // in pixels, a multiple of 64
    struct gpu_memory *bytes;
    struct gpu_memory *floats;
};

// These match SHEET_PARAMS and SHEET_OUT_PARAMS. A pass writes the size that it reads.
#define GPU_SHEET(sheet)                                                                           \
    GPU_MEMORY((sheet)->bytes), GPU_MEMORY((sheet)->floats), GPU_INT((sheet)->width),              \
        GPU_INT((sheet)->height), GPU_INT((sheet)->stride)
#define GPU_SHEET_OUT(sheet) GPU_MEMORY((sheet)->bytes), GPU_MEMORY((sheet)->floats)

// Where a pass is planned, and in what style.
struct sheet_stage {
    struct gpu_plan *plan;
    struct gpu_style style;
};

// The most pixels of a row that one work-item of a strip kernel takes.
enum { SHEET_RUN = 2048 };

static inline size_t sheet_area(const struct sheet *sheet)
{
    return (size_t)sheet->stride * sheet->height;
}

// Sheets of the size of `like`, in scratch memory.
struct sheet sheet_bytes(struct gpu_plan *plan, const char *label, const struct sheet *like);
struct sheet sheet_floats(struct gpu_plan *plan, const char *label, const struct sheet *like);

// A plane's 8 bits as a sheet: its own memory or, if that is an image, a copy in scratch memory.
struct sheet sheet_from_pixels(const struct sheet_stage *stage, const struct plane *plane);
// Copies a sheet's bytes to a plane that is an image.
void sheet_to_image(const struct sheet_stage *stage, const struct sheet *sheet,
                    const struct plane *plane);

// Launches a kernel that visits all of `sheet` with EACH_SPAN or EACH_VECTOR.
#define SHEET_RUN_KERNEL(stage, program, kernel, sheet, ...)                                       \
    GPU_LAUNCH(                                                                                    \
        (stage)->plan, program, kernel,                                                            \
        divide_up((sheet)->width, (stage)->style.tile ? 4 * (stage)->style.group[0] : SHEET_RUN),  \
        divide_up((sheet)->height, (stage)->style.group[1]), __VA_ARGS__)
// The same, from a file that takes no macros.
#define SHEET_LAUNCH(stage, path, ...)                                                             \
    SHEET_RUN_KERNEL(stage, gpu_program((stage)->plan, path, &(stage)->style, NULL), __VA_ARGS__)
