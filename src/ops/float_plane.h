// Filters pass each other planes whose memories are plain buffers, whatever the storage, and work
// on them in floats. A pass reads `deep` if there is one, and else `pixels`; it writes whichever
// are not NULL. The kernels' side is cl/lib/float_plane.cl.
#pragma once

#include "cl/filters/shared.h"
#include "ops/plane.h"

// These match INPUT_PARAMS and OUTPUT_PARAMS. A pass writes the size that it reads.
#define GPU_INPUT(plane)                                                                           \
    GPU_MEMORY((plane)->pixels), GPU_MEMORY((plane)->deep), GPU_INT((plane)->width),               \
        GPU_INT((plane)->height), GPU_INT((plane)->stride)
#define GPU_OUTPUT(plane) GPU_MEMORY((plane)->pixels), GPU_MEMORY((plane)->deep)

// Where a pass is planned, and in what style.
struct float_stage {
    struct gpu_plan *plan;
    struct gpu_style style;
};

static inline size_t plane_area(const struct plane *plane)
{
    return (size_t)plane_stride(plane->width) * plane->height;
}

// Planes of the width and height of `like`, in scratch memory.
struct plane scratch_bytes(struct gpu_plan *plan, const char *label, const struct plane *like);
struct plane scratch_floats(struct gpu_plan *plan, const char *label, const struct plane *like);

// A plane's 8 bits in a buffer: its own memory or, if that is an image, a copy in scratch memory.
struct plane plane_as_buffer(const struct float_stage *stage, const struct plane *plane);
// Copies a buffer's bytes to a plane that is an image.
void buffer_to_image(const struct float_stage *stage, const struct plane *buffer,
                     const struct plane *image);

// Launches a kernel that visits all of `plane` with EACH_SPAN or EACH_VECTOR.
#define FLOAT_LAUNCH(stage, program, kernel, plane, ...)                                           \
    GPU_LAUNCH(                                                                                    \
        (stage)->plan, program, kernel,                                                            \
        divide_up((plane)->width, (stage)->style.tile ? 4 * (stage)->style.group[0] : FLOAT_RUN),  \
        divide_up((plane)->height, (stage)->style.group[1]), __VA_ARGS__)
// The same, from a file that takes no macros.
#define FLOAT_LAUNCH_FILE(stage, path, ...)                                                        \
    FLOAT_LAUNCH(stage, gpu_program((stage)->plan, path, &(stage)->style, NULL), __VA_ARGS__)
