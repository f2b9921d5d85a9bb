#include "ops/filter.h"

#include "model/frame.h"
#include "model/taps.h"
#include "ops/passes.h"

// A chain being planned. Its passes write by turns to scratch memory and to the result's own, in
// such a way that the last one writes the result.
struct chain_planner {
    struct float_stage stage;
    struct plane in, out; // of the current pass
    struct plane result;
    bool wants_bytes;
    int passes_left;
    int rounding_pass; // the passes left after one whose floats nothing would read
};

static bool is_otsu(const struct filter_settings *filter)
{
    return filter->type == FILTER_THRESHOLD && filter->level == FILTER_LEVEL_OTSU;
}

static bool has_stencils(const struct filter_settings *filter)
{
    return filter->type != FILTER_GAUSS && filter->type != FILTER_DOG &&
           filter->type != FILTER_FLOW && filter->type != FILTER_THRESHOLD;
}

static int count_halves(const struct filter_settings *filter)
{
    if (filter->type == FILTER_OPEN || filter->type == FILTER_CLOSE) {
        return 2; // an erosion and a dilation
    }
    return 1;
}

static int count_passes(const struct filter_settings *filter)
{
    struct stencil_list stencils = {.count = 1};
    if (has_stencils(filter)) {
        stencils_find(filter, &stencils);
    }
    return stencils.count * count_halves(filter);
}

static int reach_of(const struct filter_settings *filter, int axis)
{
    if (filter->type == FILTER_THRESHOLD) {
        return is_otsu(filter) ? FRAME_MAX_SIDE : 0;
    }
    if (has_stencils(filter)) {
        int side = ELEMENT_SIDE;
        if (filter->taps.count) {
            side = axis ? filter->height : filter->width;
        }
        return side / 2 * filter->iterations * count_halves(filter);
    }
    int reach = filter_gaussians(filter).radius[axis];
    if (filter->type == FILTER_FLOW) {
        // The direction at the end of the walk comes from blurred gradients, which reach further.
        reach += taps_radius(filter_tensor_sigma(filter), 0) + 1;
    }
    return reach;
}

int filter_reach(const struct filter_chain *chain, int axis)
{
    int reach = 0;
    for (int i = 0; i < chain->count; i++) {
        reach += reach_of(&chain->items[i], axis);
    }
    return reach;
}

// Whether the next pass is to write floats, if it computes them.
static bool keeps_floats(const struct chain_planner *planner)
{
    return planner->passes_left - 1 != planner->rounding_pass;
}

// A pass writes bytes if nothing would read its floats, and the last one also if they are wanted.
static void begin_pass(struct chain_planner *planner, bool deep)
{
    struct gpu_plan *plan = planner->stage.plan;
    struct plane *result = &planner->result;
    const bool bytes =
        !deep || !keeps_floats(planner) || (planner->passes_left == 1 && planner->wants_bytes);
    planner->in = planner->out;
    planner->passes_left--;
    const bool between = planner->passes_left % 2;
    if (deep && !between && !result->deep) {
        result->deep = gpu_buffer(plan, "filtered plane, deep", sizeof(float) * plane_area(result));
    }
    planner->out = (struct plane){result->width, result->height, result->stride, NULL, NULL};
    if (between) {
        if (bytes) {
            planner->out.pixels = scratch_bytes(plan, "between filters", result).pixels;
        }
        if (deep) {
            planner->out.deep = scratch_floats(plan, "between filters, deep", result).deep;
        }
        return;
    }
    if (bytes) {
        planner->out.pixels = result->pixels;
    }
    if (deep) {
        planner->out.deep = result->deep;
    }
}

static void plan_stencil(struct chain_planner *planner, const struct filter_settings *filter,
                         int operation)
{
    struct stencil_list stencils;
    stencils_find(filter, &stencils);
    for (int i = 0; i < stencils.count; i++) {
        // A minimum or maximum of bytes is a byte.
        begin_pass(planner,
                   (operation == STENCIL_SUM || planner->out.deep) && keeps_floats(planner));
        pass_stencil(&planner->stage, &stencils.items[i], operation, &planner->in, &planner->out);
    }
}

static void plan_filter(struct chain_planner *planner, const struct filter_settings *filter)
{
    const struct filter_gaussians gaussians = filter_gaussians(filter);
    switch ((enum filter_type)filter->type) {
    case FILTER_GAUSS:
    case FILTER_DOG:
        begin_pass(planner, keeps_floats(planner));
        pass_gaussians(&planner->stage, &gaussians, &planner->in, &planner->out);
        break;
    case FILTER_FLOW:
        begin_pass(planner, true);
        pass_flow(&planner->stage, filter, &planner->in, &planner->out);
        break;
    case FILTER_THRESHOLD:
        begin_pass(planner, false);
        // Otsu's level is chosen on the rounded values, so it must be applied to those too.
        if (is_otsu(filter)) {
            planner->in.deep = NULL;
        }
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
                         const struct plane *input, struct filter_depths wanted)
{
    struct plane plane = plane_plan(plan, "filtered plane", input->width, input->height, false);
    struct chain_planner planner = {
        .stage = stage_of(plan, &chain->items[0]),
        .out = {input->width, input->height, input->stride, .deep = input->deep},
        .result = {plane.width, plane.height, plane.stride, .pixels = plane.pixels},
        .wants_bytes = wanted.bytes,
    };
    if (!input->deep || is_otsu(&chain->items[0])) {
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
        const bool last = i + 1 == chain->count;
        const bool rounded = last ? !wanted.full : is_otsu(&chain->items[i + 1]);
        planner.rounding_pass = -1;
        if (rounded) {
            planner.rounding_pass = planner.passes_left - count_passes(&chain->items[i]);
        }
        plan_filter(&planner, &chain->items[i]);
    }
    if (gpu_uses_images(plan) && planner.out.pixels) {
        buffer_to_image(&planner.stage, &planner.out, &plane);
    }
    plane.deep = planner.out.deep;
    return plane;
}
