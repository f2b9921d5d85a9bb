#include "ops/passes.h"

#include "model/taps.h"

#include <math.h>

_Static_assert(TERM_TAPS == TAPS_MAX_RADIUS + 1, "a term holds the widest kernel");

// Taking the mean tap from A - s B leaves A - s B - (1 - s) Box: three separable terms, of which
// the box is a Gaussian of infinite sigma.
void pass_gaussians(const struct float_stage *stage, const struct filter_gaussians *gaussians,
                    const struct plane *in, const struct plane *out)
{
    const double sigmas[MAX_TERMS] = {gaussians->sigma_a, gaussians->sigma_b, INFINITY};
    const int count = !gaussians->difference ? 1 : gaussians->sensitivity == 1 ? 2 : 3;
    struct term terms[MAX_TERMS] = {0};
    for (int i = 0; i < count; i++) {
        taps_gauss_floats(sigmas[i], gaussians->radius[0], terms[i].across);
        taps_gauss_floats(sigmas[i], gaussians->radius[1], terms[i].down);
    }
    struct gpu_plan *plan = stage->plan;
    const bool tile = stage->style.tile;
    GPU_LAUNCH(plan, gpu_program(plan, "cl/filters/separable.cl", &stage->style, NULL), "separable",
               divide_up(in->width, tile ? SEPARABLE_TILE_WIDTH : SEPARABLE_STRIP_WIDTH),
               divide_up(in->height, tile ? SEPARABLE_TILE_HEIGHT : 1), GPU_INPUT(in),
               GPU_OUTPUT(out),
               GPU_MEMORY(gpu_constant(plan, "filter taps", terms, count * sizeof terms[0])),
               GPU_INT(count), GPU_INT(gaussians->radius[0]), GPU_INT(gaussians->radius[1]),
               GPU_FLOAT(gaussians->sensitivity));
}

void pass_blur(const struct float_stage *stage, double sigma, const struct plane *in,
               const struct plane *out)
{
    const int radius = MIN(taps_radius(sigma, 0), TAPS_MAX_RADIUS);
    const struct filter_gaussians gaussian = {.sigma_a = sigma, .radius = {radius, radius}};
    pass_gaussians(stage, &gaussian, in, out);
}

// A ring of the last three inputs, each below the one before, at the input's depth.
static struct plane store_frame(const struct float_stage *stage, const struct plane *in)
{
    struct plane ring = {.width = in->width, .height = in->height, .stride = in->stride};
    const size_t bytes = 3 * plane_area(in) * (in->deep ? sizeof(float) : 1);
    *(in->deep ? &ring.deep : &ring.pixels) = gpu_buffer(stage->plan, "earlier frames", bytes);
    FLOAT_LAUNCH_FILE(stage, "cl/filters/stencil.cl", "store_frame", in, GPU_INPUT(in),
                      GPU_OUTPUT(&ring), GPU_FRAME_NUMBER);
    return ring;
}

// Lists the cells that are not 0, for when the newest frame is in this slot of the ring.
static int list_cells(const struct stencil *stencil, const struct plane *plane, int newest,
                      struct stencil_cell *cells)
{
    const int area = stencil->width * stencil->height;
    int count = 0;
    for (int i = 0; i < area * stencil->frames; i++) {
        const int x = i % stencil->width - stencil->width / 2;
        const int y = i % area / stencil->width - stencil->height / 2;
        const int start = (newest + 1 + i / area) % stencil->frames * (int)plane_area(plane);
        if (stencil->weights[i] != 0) {
            cells[count++] = (struct stencil_cell){x, y, start, start + y * plane->stride + x,
                                                   (float)stencil->weights[i]};
        }
    }
    return count;
}

void pass_stencil(const struct float_stage *stage, const struct stencil *stencil,
                  enum stencil_operation operation, const struct plane *in, const struct plane *out)
{
    struct stencil_cell cells[3 * FILTER_MAX_TAPS];
    int total = 0;
    for (int newest = 0; newest < stencil->frames; newest++) {
        total += list_cells(stencil, in, newest, cells + total);
    }
    const struct plane source = stencil->frames > 1 ? store_frame(stage, in) : *in;
    FLOAT_LAUNCH_FILE(
        stage, "cl/filters/stencil.cl", "stencil", in, GPU_INPUT(&source), GPU_OUTPUT(out),
        GPU_MEMORY(gpu_constant(stage->plan, "filter taps", cells, total * sizeof cells[0])),
        GPU_INT(stencil->frames > 1 ? total / 3 : total), GPU_INT(stencil->width / 2),
        GPU_INT(stencil->height / 2), GPU_INT(operation), GPU_INT(stencil->frames),
        GPU_FRAME_NUMBER);
}

// From the centre outwards.
static struct gpu_memory *flow_taps(struct gpu_plan *plan, const struct filter_gaussians *gaussians)
{
    const int radius = gaussians->radius[0];
    float taps[TERM_TAPS] = {0};
    taps_gauss_floats(gaussians->sigma_a, radius, taps);
    if (gaussians->difference) {
        float subtracted[TERM_TAPS];
        taps_gauss_floats(gaussians->sigma_b, radius, subtracted);
        const double mean = (1 - gaussians->sensitivity) / (2 * radius + 1);
        for (int i = 0; i <= radius; i++) {
            taps[i] -= (float)(gaussians->sensitivity * subtracted[i] + mean);
        }
    }
    return gpu_constant(plan, "filter taps", taps, sizeof taps);
}

void pass_flow(const struct float_stage *stage, const struct filter_settings *filter,
               const struct plane *in, const struct plane *out)
{
    const struct filter_gaussians gaussians = filter_gaussians(filter);
    // A direction must be known as far out as the kernel reaches.
    const double tensor_sigma =
        filter->tensor_sigma > 0 ? filter->tensor_sigma : MAX(2, gaussians.sigma_a);
    const struct plane field[2] = {scratch_floats(stage->plan, "flow field x", in),
                                   scratch_floats(stage->plan, "flow field y", in)};
    // The output is free until the last launch.
    const struct plane products = {in->width, in->height, in->stride, .deep = out->deep};
    for (int i = 0; i < 2; i++) {
        FLOAT_LAUNCH_FILE(stage, "cl/filters/flow.cl", "tensor", in, GPU_INPUT(in),
                          GPU_MEMORY(products.deep), GPU_INT(i));
        pass_blur(stage, tensor_sigma, &products, &field[i]);
    }
    FLOAT_LAUNCH_FILE(stage, "cl/filters/flow.cl", "orient", in, GPU_MEMORY(field[0].deep),
                      GPU_MEMORY(field[1].deep), GPU_INT(in->width), GPU_INT(in->height),
                      GPU_INT(in->stride), GPU_INT(filter->direction == FLOW_ACROSS));
    FLOAT_LAUNCH_FILE(stage, "cl/filters/flow.cl", "convolve_flow", in, GPU_INPUT(in),
                      GPU_OUTPUT(out), GPU_MEMORY(field[0].deep), GPU_MEMORY(field[1].deep),
                      GPU_MEMORY(flow_taps(stage->plan, &gaussians)), GPU_INT(gaussians.radius[0]),
                      GPU_INT(gaussians.difference));
}

// One word: the grey level that the brighter class is above.
static struct gpu_memory *otsu(const struct float_stage *stage, const struct plane *in)
{
    struct gpu_plan *plan = stage->plan;
    struct gpu_program *program = gpu_program(plan, "cl/filters/threshold.cl", &stage->style, NULL);
    struct gpu_memory *counts = gpu_scratch(plan, "histogram", GREY_LEVELS * sizeof(uint32_t));
    struct gpu_memory *level = gpu_scratch(plan, "Otsu's level", sizeof(uint32_t));
    gpu_clear(plan, counts);
    GPU_LAUNCH(plan, program, "histogram", 1, divide_up(in->height, HISTOGRAM_ROWS), GPU_INPUT(in),
               GPU_MEMORY(counts));
    GPU_LAUNCH(plan, program, "otsu", 1, 1, GPU_MEMORY(counts), GPU_MEMORY(level));
    return level;
}

void pass_threshold(const struct float_stage *stage, double level, const struct plane *in,
                    const struct plane *out)
{
    const struct gpu_memory *chosen = level == FILTER_LEVEL_OTSU ? otsu(stage, in) : NULL;
    FLOAT_LAUNCH_FILE(stage, "cl/filters/threshold.cl", "threshold", in, GPU_INPUT(in),
                      GPU_OUTPUT(out), GPU_MEMORY(chosen), GPU_FLOAT(level));
}
