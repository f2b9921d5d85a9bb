#include "metric/keypoints/space.h"

#include "model/taps.h"

#include <inttypes.h>
#include <math.h>

enum {
    VECTOR = 16,
    // With the widest blur's apron, a tile takes 14 KiB of local memory.
    TILE_COLUMNS = 96,
    TILE_ROWS = 16,
    STRIP_MAX_COLUMNS = 1024,
    STRIP_ROWS = 4,
};

static const double camera_sigma = 0.5; // the blur that a frame is taken to have already
static const double least_blur = 0.1;

double scale_space_blur(const struct keypoints_settings *settings, int layer)
{
    const double to = settings->sigma * exp2((double)layer / settings->layers);
    const double from = layer ? settings->sigma * exp2((layer - 1.0) / settings->layers)
                              : camera_sigma * (settings->upscale ? 2 : 1);
    return sqrt(fmax(to * to - from * from, least_blur * least_blur));
}

void scale_space_lay_out(struct scale_space *space, struct gpu_plan *plan, int width, int height,
                         const struct keypoints_settings *settings)
{
    const struct gpu_style style =
        gpu_style(plan, settings->common.work_group, "keypoints.work_group");
    *space = (struct scale_space){
        .layers = settings->layers,
        .sigma = settings->sigma,
        .style = style,
        .block = {style.tile ? TILE_COLUMNS : MIN(style.strip_width, STRIP_MAX_COLUMNS),
                  style.tile ? TILE_ROWS : STRIP_ROWS},
    };
    const int zoom = settings->upscale ? 2 : 1;
    struct octave octave = {.width = width * zoom, .height = height * zoom, .step = 1.0F / zoom};
    while (MIN(octave.width, octave.height) > 2 * BORDER) {
        octave.start = space->samples;
        // An odd number of cache lines, so that a column does not fall in one set of the cache.
        octave.stride = (divide_up(octave.width, VECTOR) | 1) * VECTOR;
        space->octaves[space->octave_count++] = octave;
        space->samples += (uint64_t)octave.stride * octave.height * (space->layers + 3);
        octave.width = divide_up(octave.width, 2);
        octave.height = divide_up(octave.height, 2);
        octave.step *= 2;
    }
    // Ends a search by position.
    space->octaves[space->octave_count].start = UINT32_MAX;
    space->octave_table =
        gpu_constant(plan, "keypoint octaves", space->octaves, sizeof(space->octaves));
}

void scale_space_define(const struct scale_space *space, struct gpu_defines *defines)
{
    gpu_define(defines, "BLOCK_COLUMNS", space->block[0]);
    gpu_define(defines, "BLOCK_ROWS", space->block[1]);
}

static struct gpu_memory *plan_gaussians(const struct scale_space *space, struct gpu_plan *plan)
{
    const uint64_t bytes = space->samples * sizeof(float);
    const uint64_t addressable = MIN((uint64_t)UINT32_MAX * sizeof(float), SIZE_MAX);
    const uint64_t limit = MIN(gpu_plan_traits(plan)->max_buffer_bytes, addressable);
    if (bytes > limit) {
        gpu_fail(plan, EX_CONFIG,
                 "keypoints need %" PRIu64 " MiB in one buffer, and this device allows %" PRIu64
                 "; use smaller frames, fewer keypoints.layers, or keypoints.upscale = false",
                 bytes / MIB, limit / MIB);
    }
    return gpu_scratch(plan, "keypoint scale space", bytes);
}

void scale_space_plan(struct scale_space *space, struct gpu_plan *plan, const struct plane *plane,
                      const struct keypoints_settings *settings)
{
    scale_space_lay_out(space, plan, plane->width, plane->height, settings);
    space->gaussians = plan_gaussians(space, plan);

    struct gpu_defines defines = {0};
    scale_space_define(space, &defines);
    gpu_define(&defines, "APRON", round_up(TAPS_MAX_RADIUS, VECTOR));
    struct gpu_program *program =
        gpu_program(plan, "cl/keypoints/blur.cl", &space->style, &defines);

    struct gpu_memory *taps[MAX_LAYERS + 3];
    int radii[MAX_LAYERS + 3];
    for (int layer = 0; layer < space->layers + 3; layer++) {
        const double sigma = scale_space_blur(settings, layer);
        float values[TAPS_MAX_RADIUS + 1];
        radii[layer] = taps_radius(sigma, 0);
        taps_gauss_floats(sigma, radii[layer], values);
        taps[layer] =
            gpu_constant(plan, "keypoint taps", values, sizeof(float) * (radii[layer] + 1));
    }

    // The unblurred plane borrows the place of layer 1.
    GPU_LAUNCH(plan, program, "keypoints_seed", divide_up(plane->width, space->block[0]),
               divide_up(plane->height, space->block[1]), GPU_SPACE(space), GPU_PLANE(plane),
               GPU_INT(settings->upscale));
    for (int index = 0; index < space->octave_count; index++) {
        const struct octave *octave = &space->octaves[index];
        // The layer with twice the octave's sigma, halved, is layer 0 of the next octave.
        for (int layer = index ? 1 : 0; layer < space->layers + 3; layer++) {
            const bool halve = layer == space->layers && index + 1 < space->octave_count;
            GPU_LAUNCH(plan, program, "keypoints_blur", divide_up(octave->width, space->block[0]),
                       divide_up(octave->height, space->block[1]), GPU_SPACE(space), GPU_INT(index),
                       GPU_INT(layer ? layer - 1 : 1), GPU_INT(layer), GPU_MEMORY(taps[layer]),
                       GPU_INT(radii[layer]), GPU_INT(halve));
        }
    }
}
