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

_Static_assert((int)BLUR_TAPS > TAPS_MAX_RADIUS, "a layer's taps fit");

static const double camera_sigma = 0.5; // the blur that a frame is taken to have already
static const double least_blur = 0.1;

double scale_space_blur(const struct keypoints_settings *settings, int layer)
{
    const double to = settings->sigma * exp2((double)layer / settings->layers);
    double from = camera_sigma;
    if (layer > 0) {
        from = settings->sigma * exp2((layer - 1.0) / settings->layers);
    } else if (settings->upscale) {
        from *= 2;
    }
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
        .block = {MIN(style.strip_width, STRIP_MAX_COLUMNS), STRIP_ROWS},
    };
    if (style.tile) {
        space->block[0] = TILE_COLUMNS;
        space->block[1] = TILE_ROWS;
    }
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

int scale_space_block_rows(const struct scale_space *space, int first, int last)
{
    int rows = 0;
    for (int index = first; index <= last; index++) {
        rows += divide_up(space->octaves[index].height, space->block[1]);
    }
    return rows;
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

    struct layer_blur blurs[MAX_LAYERS + 3] = {0};
    for (int layer = 0; layer < space->layers + 3; layer++) {
        const double sigma = scale_space_blur(settings, layer);
        blurs[layer].radius = taps_radius(sigma, 0);
        taps_gauss_floats(sigma, blurs[layer].radius, blurs[layer].taps);
    }
    struct gpu_memory *table = gpu_constant(plan, "keypoint taps", blurs, sizeof blurs);

    // The unblurred plane borrows the place of layer 1.
    GPU_LAUNCH(plan, program, "keypoints_seed", divide_up(plane->width, space->block[0]),
               divide_up(plane->height, space->block[1]), GPU_SPACE(space), GPU_PLANE(plane),
               GPU_INT(settings->upscale));
    // An octave's last two layers are made together with the next one's first two.
    const int layers = space->layers;
    for (int scale = 0; scale < space->octave_count * layers + 3; scale++) {
        const int first = MAX(scale - 3, 0) / layers;
        const int last = MIN(MAX(scale - 1, 0) / layers, space->octave_count - 1);
        GPU_LAUNCH(plan, program, "keypoints_blur",
                   divide_up(space->octaves[first].width, space->block[0]),
                   scale_space_block_rows(space, first, last), GPU_SPACE(space), GPU_INT(first),
                   GPU_INT(scale - first * layers), GPU_MEMORY(table));
    }
}
