#include "ops/passes.h"

#include "model/taps.h"

#include <math.h>

_Static_assert(TERM_TAPS == TAPS_MAX_RADIUS + 1, "a term holds the widest kernel");

static int count_terms(const struct filter_gaussians *gaussians)
{
    if (!gaussians->difference) {
        return 1;
    }
    if (gaussians->sensitivity == 1) {
        return 2; // the box has no weight
    }
    return 3;
}

// Taking the mean tap from A - s B leaves A - s B - (1 - s) Box: three separable terms, of which
// the box is a Gaussian of infinite sigma.
void pass_gaussians(const struct float_stage *stage, const struct filter_gaussians *gaussians,
                    const struct plane *in, const struct plane *out)
{
    const double sigmas[MAX_TERMS] = {gaussians->sigma_a, gaussians->sigma_b, INFINITY};
    const int count = count_terms(gaussians);
    struct term terms[MAX_TERMS] = {0};
    for (int i = 0; i < count; i++) {
        taps_gauss_floats(sigmas[i], gaussians->radius[0], terms[i].across);
        taps_gauss_floats(sigmas[i], gaussians->radius[1], terms[i].down);
    }
    struct gpu_plan *plan = stage->plan;
    int block_width = SEPARABLE_STRIP_WIDTH;
    int block_height = MAX_TERMS / count;
    if (stage->style.tile) {
        block_width = SEPARABLE_TILE_WIDTH;
        block_height = SEPARABLE_TILE_HEIGHT;
    }
    GPU_LAUNCH(plan, gpu_program(plan, "cl/filters/separable.cl", &stage->style, NULL), "separable",
               divide_up(in->width, block_width), divide_up(in->height, block_height),
               GPU_INPUT(in), GPU_OUTPUT(out),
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

#define GPU_SAMPLES(memory, plane)                                                                 \
    GPU_MEMORY(memory), GPU_INT((plane)->width), GPU_INT((plane)->height), GPU_INT((plane)->stride)

// Lists the cells that are not 0. With `tall`, lists those that stand for three in a column, and
// marks all three as listed.
static int list_cells(const struct stencil *stencil, int stride, bool tall, bool *listed,
                      struct stencil_cell *cells)
{
    const int width = stencil->width, area = width * stencil->height;
    const double *weights = stencil->weights;
    int count = 0;
    for (int i = 0; i < area * stencil->frames; i++) {
        if (weights[i] == 0 || listed[i]) {
            continue;
        }
        const int row = i % area / width;
        int below = 0; // of the cells that follow it down the column, up to two
        while (below < 2 && row + below + 1 < stencil->height &&
               weights[i + (below + 1) * width] != 0) {
            below++;
        }
        // Two that are left at a column's end overlap the three before them.
        if (tall && below < 2 && !(below == 1 && row > 0 && weights[i - width] != 0)) {
            continue;
        }
        for (int j = 0; tall && j <= below; j++) {
            listed[i + j * width] = true;
        }
        const int x = (i % width - width / 2) * stencil->spacing[0];
        int centre_row = row;
        if (tall) {
            centre_row += below - 1;
        }
        const int y = (centre_row - stencil->height / 2) * stencil->spacing[1];
        cells[count++] = (struct stencil_cell){x, y, stencil->frames - 1 - i / area, y * stride + x,
                                               (float)weights[i]};
    }
    return count;
}

// The rows that one work-item takes. On a CPU, that is as many as it has registers for.
static int stencil_rows(const struct float_stage *stage, int operation, const struct plane *in)
{
    enum {
        FLOAT_ROWS = 4,
        BYTE_ROWS = 8,
    };
    if (stage->style.tile) {
        return 1;
    }
    if (in->deep || operation == STENCIL_SUM) {
        return FLOAT_ROWS;
    }
    return BYTE_ROWS;
}

void pass_stencil(const struct float_stage *stage, const struct stencil *stencil, int operation,
                  const struct plane *in, const struct plane *out)
{
    struct stencil_cell cells[FILTER_MAX_TAPS];
    bool listed[FILTER_MAX_TAPS] = {0};
    int tall_count = 0;
    if (operation != STENCIL_SUM) {
        tall_count = list_cells(stencil, in->stride, true, listed, cells);
    }
    const int count =
        tall_count + list_cells(stencil, in->stride, false, listed, cells + tall_count);

    struct gpu_plan *plan = stage->plan;
    const bool timed = stencil->frames > 1;
    struct gpu_memory *ring = NULL;
    if (timed) {
        const size_t sample_bytes = in->deep ? sizeof(float) : 1;
        ring = gpu_buffer(plan, "earlier frames", 3 * plane_area(in) * sample_bytes);
    }
    struct gpu_defines defines = {0};
    gpu_define(&defines, "OPERATION", operation);
    gpu_define(&defines, "DEEP", in->deep != NULL);
    gpu_define(&defines, "TIMED", timed);
    const int rows = stencil_rows(stage, operation, in);
    gpu_define(&defines, "ROWS", rows);
    const int pitch = tall_count ? stencil->spacing[1] : 1;
    const struct plane bands = {.width = in->width,
                                .height = divide_up(in->height, rows * pitch) * pitch};
    FLOAT_LAUNCH(
        stage, gpu_program(plan, "cl/filters/stencil.cl", &stage->style, &defines), "stencil",
        &bands, GPU_SAMPLES(in->deep ? in->deep : in->pixels, in), GPU_OUTPUT(out),
        GPU_MEMORY(gpu_constant(plan, "filter taps", cells, count * sizeof cells[0])),
        GPU_INT(tall_count), GPU_INT(count), GPU_INT(pitch),
        GPU_INT(stencil->width / 2 * stencil->spacing[0]),
        GPU_INT(stencil->height / 2 * stencil->spacing[1]), GPU_MEMORY(ring), GPU_FRAME_NUMBER);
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
    struct gpu_plan *plan = stage->plan;
    struct gpu_defines defines = {0};
    gpu_define(&defines, "DEEP", in->deep != NULL);
    struct gpu_program *program = gpu_program(plan, "cl/filters/flow.cl", &stage->style, &defines);
    const struct plane first = scratch_floats(plan, "flow field", in);
    const struct plane second = scratch_floats(plan, "flow samples", in);
    // The output is free until the last launch.
    const struct plane third = {in->width, in->height, in->stride, .deep = out->deep};
    FLOAT_LAUNCH(stage, program, "tensor", in, GPU_INPUT(in), GPU_MEMORY(first.deep),
                 GPU_MEMORY(third.deep));
    pass_blur(stage, filter_tensor_sigma(filter), &third, &second);
    pass_blur(stage, filter_tensor_sigma(filter), &first, &third);
    struct gpu_memory *field = first.deep, *squares = second.deep;
    FLOAT_LAUNCH(stage, program, "orient", in, GPU_MEMORY(third.deep), GPU_SAMPLES(second.deep, in),
                 GPU_MEMORY(field), GPU_INT(filter->direction == FLOW_ACROSS));
    if (!in->deep) {
        FLOAT_LAUNCH(stage, program, "pack_squares", in, GPU_INPUT(in), GPU_MEMORY(squares));
    }
    FLOAT_LAUNCH(stage, program, "convolve_flow", in, GPU_INPUT(in), GPU_OUTPUT(out),
                 GPU_MEMORY(field), GPU_MEMORY(squares), GPU_MEMORY(flow_taps(plan, &gaussians)),
                 GPU_INT(gaussians.radius[0]), GPU_INT(gaussians.difference));
}

// One word: the grey level that the brighter class is above.
static struct gpu_memory *otsu(const struct float_stage *stage, struct gpu_program *program,
                               const struct plane *in)
{
    struct gpu_plan *plan = stage->plan;
    struct gpu_memory *counts = gpu_scratch(plan, "histogram", GREY_LEVELS * sizeof(uint32_t));
    struct gpu_memory *level = gpu_scratch(plan, "Otsu's level", sizeof(uint32_t));
    gpu_clear(plan, counts);
    const int band_rows = stage->style.tile ? HISTOGRAM_TILE_ROWS : HISTOGRAM_STRIP_ROWS;
    GPU_LAUNCH(plan, program, "histogram", 1, divide_up(in->height, band_rows),
               GPU_SAMPLES(in->pixels, in), GPU_MEMORY(counts));
    GPU_LAUNCH(plan, program, "otsu", 1, 1, GPU_MEMORY(counts), GPU_MEMORY(level));
    return level;
}

// One word: the greatest grey level that, as a float, is not above `level`.
static struct gpu_memory *grey_level(struct gpu_plan *plan, double level)
{
    int32_t grey = UINT8_MAX;
    while ((float)(grey / 255.0) > (float)level) {
        grey--;
    }
    return gpu_constant(plan, "filter taps", &grey, sizeof grey);
}

void pass_threshold(const struct float_stage *stage, double level, const struct plane *in,
                    const struct plane *out)
{
    struct gpu_plan *plan = stage->plan;
    struct gpu_program *program = gpu_program(plan, "cl/filters/threshold.cl", &stage->style, NULL);
    if (in->deep) {
        FLOAT_LAUNCH(stage, program, "threshold_floats", in, GPU_SAMPLES(in->deep, in),
                     GPU_MEMORY(out->pixels), GPU_FLOAT(level));
        return;
    }
    const struct gpu_memory *grey = NULL;
    if (level == FILTER_LEVEL_OTSU) {
        grey = otsu(stage, program, in);
    } else {
        grey = grey_level(plan, level);
    }
    FLOAT_LAUNCH(stage, program, "threshold_bytes", in, GPU_SAMPLES(in->pixels, in),
                 GPU_MEMORY(out->pixels), GPU_MEMORY(grey));
}
