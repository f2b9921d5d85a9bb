#include "ops/filter.h"

#include "model/element.h"
#include "ops/passes.h"

// A chain being planned. Its passes write by turns to scratch memory and to the result's own, in
// such a way that the last one writes the result.
struct relay {
    struct sheet_stage stage;
    struct sheet in, out; // of the current pass
    struct sheet result;
    int passes_left;
};

static int count_passes(const struct filter_settings *filter)
{
    const bool twofold = filter->type == FILTER_OPEN || filter->type == FILTER_CLOSE;
    return filter->iterations * (twofold ? 2 : 1);
}

static void begin_pass(struct relay *relay, bool deep)
{
    struct gpu_plan *plan = relay->stage.plan;
    struct sheet *result = &relay->result;
    relay->in = relay->out;
    relay->passes_left--;
    if (relay->passes_left % 2) {
        relay->out = deep ? sheet_floats(plan, "between filters, deep", result)
                          : sheet_bytes(plan, "between filters", result);
        return;
    }
    if (deep && !result->floats) {
        result->floats =
            gpu_buffer(plan, "filtered plane, deep", sizeof(float) * sheet_area(result));
    }
    relay->out = *result;
    if (!deep) {
        relay->out.floats = NULL;
    } else if (relay->passes_left) {
        relay->out.bytes = NULL;
    }
}

static void plan_stencil(struct relay *relay, const struct filter_settings *filter,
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
        begin_pass(relay, operation == STENCIL_SUM || relay->out.floats);
        pass_stencil(&relay->stage, &stencil, operation, &relay->in, &relay->out);
    }
}

static void plan_filter(struct relay *relay, const struct filter_settings *filter)
{
    const struct filter_gaussians gaussians = filter_gaussians(filter);
    switch ((enum filter_type)filter->type) {
    case FILTER_GAUSS:
    case FILTER_DOG:
        begin_pass(relay, true);
        pass_gaussians(&relay->stage, &gaussians, &relay->in, &relay->out);
        break;
    case FILTER_FLOW:
        begin_pass(relay, true);
        pass_flow(&relay->stage, filter, &relay->in, &relay->out);
        break;
    case FILTER_THRESHOLD:
        begin_pass(relay, false);
        pass_threshold(&relay->stage, filter->level, &relay->in, &relay->out);
        break;
    case FILTER_CONVOLVE:
        plan_stencil(relay, filter, STENCIL_SUM);
        break;
    case FILTER_ERODE:
        plan_stencil(relay, filter, STENCIL_MIN);
        break;
    case FILTER_DILATE:
        plan_stencil(relay, filter, STENCIL_MAX);
        break;
    case FILTER_OPEN:
        plan_stencil(relay, filter, STENCIL_MIN);
        plan_stencil(relay, filter, STENCIL_MAX);
        break;
    case FILTER_CLOSE:
        plan_stencil(relay, filter, STENCIL_MAX);
        plan_stencil(relay, filter, STENCIL_MIN);
        break;
    }
}

static struct sheet_stage stage_of(struct gpu_plan *plan, const struct filter_settings *filter)
{
    return (struct sheet_stage){plan, gpu_style(plan, filter->work_group, "a filter's work_group")};
}

struct plane filter_plan(struct gpu_plan *plan, const struct filter_chain *chain,
                         const struct plane *input)
{
    struct plane plane = plane_plan(plan, "filtered plane", input->width, input->height, false);
    struct relay relay = {
        .stage = stage_of(plan, &chain->items[0]),
        .out = {input->width, input->height, input->stride, .floats = input->deep},
        .result = {plane.width, plane.height, plane.stride, .bytes = plane.pixels},
    };
    if (!input->deep) {
        relay.out = sheet_from_pixels(&relay.stage, input);
    }
    if (gpu_uses_images(plan)) {
        relay.result = sheet_bytes(plan, "filtered plane as a buffer", &relay.result);
    }
    for (int i = 0; i < chain->count; i++) {
        relay.passes_left += count_passes(&chain->items[i]);
    }
    for (int i = 0; i < chain->count; i++) {
        relay.stage = stage_of(plan, &chain->items[i]);
        plan_filter(&relay, &chain->items[i]);
    }
    if (gpu_uses_images(plan)) {
        sheet_to_image(&relay.stage, &relay.out, &plane);
    }
    plane.deep = relay.out.floats;
    return plane;
}
