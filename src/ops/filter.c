#include "ops/filter.h"

#include "model/element.h"
#include "ops/passes.h"

// A chain being planned. Its passes write by turns to scratch memory and to the result's own, in
// such a way that the last one writes the result.
struct chain_planner {
    struct float_stage stage;
    struct plane in, out; // of the current pass
    struct plane result;
    int passes_left;
};

static int count_passes(const struct filter_settings *filter)
{
    const bool twofold = filter->type == FILTER_OPEN || filter->type == FILTER_CLOSE;
    return filter->iterations * (twofold ? 2 : 1);
}

static void begin_pass(struct chain_planner *planner, bool deep)
{
    struct gpu_plan *plan = planner->stage.plan;
    struct plane *result = &planner->result;
    planner->in = planner->out;
    planner->passes_left--;
    if (planner->passes_left % 2) {
        planner->out = deep ? scratch_floats(plan, "between filters, deep", result)
                            : scratch_bytes(plan, "between filters", result);
        return;
    }
    if (deep && !result->deep) {
        result->deep = gpu_buffer(plan, "filtered plane, deep", sizeof(float) * plane_area(result));
    }
    planner->out = *result;
    if (!deep) {
        planner->out.deep = NULL;
    } else if (planner->passes_left) {
        planner->out.pixels = NULL;
    }
}

static void plan_stencil(struct chain_planner *planner, const struct filter_settings *filter,
                         enum stencil_operation operation)
{
    double weights[3 * 3 * 3];
    struct stencil stencil = {filter->width, filter->height, filter->dims == 3 ? 3 : 1,
                              filter->taps.items};
    if (!filter->taps.count) {
        element_weights(filter->element < 0 ? ELEMENT_CUBE : filter->element, filter->dims,
                        weights);
        stencil = (struct stencil){3, 3, stencil.frames, weights};
    }
    for (int i = 0; i < filter->iterations; i++) {
        // A minimum or maximum of bytes is a byte.
        begin_pass(planner, operation == STENCIL_SUM || planner->out.deep);
        pass_stencil(&planner->stage, &stencil, operation, &planner->in, &planner->out);
    }
}

static void plan_filter(struct chain_planner *planner, const struct filter_settings *filter)
{
    const struct filter_gaussians gaussians = filter_gaussians(filter);
    switch ((enum filter_type)filter->type) {
    case FILTER_GAUSS:
    case FILTER_DOG:
        begin_pass(planner, true);
        pass_gaussians(&planner->stage, &gaussians, &planner->in, &planner->out);
        break;
    case FILTER_FLOW:
        begin_pass(planner, true);
        pass_flow(&planner->stage, filter, &planner->in, &planner->out);
        break;
    case FILTER_THRESHOLD:
        begin_pass(planner, false);
        pass_threshold(&planner->stage, filter->level, &planner->in, &planner->out);
        break;
    case FILTER_CONVOLVE:
        plan_stencil(planner, filter, STENCIL_SUM);
        break;
    case FILTER_ERODE:
        plan_stencil(planner, filter, STENCIL_MIN);
        break;
    case FILTER_DILATE:
        plan_stencil(planner, filter, STENCIL_MAX);
        break;
    case FILTER_OPEN:
        plan_stencil(planner, filter, STENCIL_MIN);
        plan_stencil(planner, filter, STENCIL_MAX);
        break;
    case FILTER_CLOSE:
        plan_stencil(planner, filter, STENCIL_MAX);
        plan_stencil(planner, filter, STENCIL_MIN);
        break;
    }
}

static struct float_stage stage_of(struct gpu_plan *plan, const struct filter_settings *filter)
{
    return (struct float_stage){plan, gpu_style(plan, filter->work_group, "a filter's work_group")};
}

struct plane filter_plan(struct gpu_plan *plan, const struct filter_chain *chain,
                         const struct plane *input)
{
    struct plane plane = plane_plan(plan, "filtered plane", input->width, input->height, false);
    struct chain_planner planner = {
        .stage = stage_of(plan, &chain->items[0]),
        .out = {input->width, input->height, input->stride, .deep = input->deep},
        .result = {plane.width, plane.height, plane.stride, .pixels = plane.pixels},
    };
    if (!input->deep) {
        planner.out = plane_as_buffer(&planner.stage, input);
    }
    if (gpu_uses_images(plan)) {
        planner.result = scratch_bytes(plan, "filtered plane as a buffer", &planner.result);
    }
    for (int i = 0; i < chain->count; i++) {
        planner.passes_left += count_passes(&chain->items[i]);
    }
    for (int i = 0; i < chain->count; i++) {
        planner.stage = stage_of(plan, &chain->items[i]);
        plan_filter(&planner, &chain->items[i]);
    }
    if (gpu_uses_images(plan)) {
        buffer_to_image(&planner.stage, &planner.out, &plane);
    }
    plane.deep = planner.out.deep;
    return plane;
}
