// Plans cl/objects/channel.cl, which explains the choice.
#include "metric/objects/planner.h"
#include "ops/ingest.h"

#include <math.h>

_Static_assert(CHOICE_CHANNELS == CHANNEL_BLUE + 1, "each channel has a score");

struct plane objects_plan_channel(const struct objects_planner *planner,
                                  const struct layout *layout)
{
    const struct objects_settings *settings = planner->settings;
    const struct plane *luma = &planner->grey;
    struct gpu_plan *plan = planner->stage.plan;
    struct gpu_defines defines = {0};
    ingest_define_channels(&defines, layout);
    struct gpu_program *program =
        gpu_program(plan, "cl/objects/channel.cl", &planner->stage.style, &defines);
    struct gpu_memory *choice =
        gpu_buffer(plan, "objects, choice of channel", sizeof(struct channel_choice));
    const struct plane chosen = scratch_bytes(plan, "objects, channel", luma);

    GPU_LAUNCH(plan, program, "choose_channel", 1, 1, GPU_FRAME(plan, layout), GPU_INT(luma->width),
               GPU_INT(luma->height),
               GPU_FLOAT(sqrt(settings->min_diameter * settings->max_diameter)),
               GPU_FLOAT(planner->sign), GPU_FRAME_NUMBER, GPU_MEMORY(choice));
    FLOAT_LAUNCH(&planner->stage, program, "take_channel", luma, GPU_INPUT(luma),
                 GPU_FRAME(plan, layout), GPU_MEMORY(choice), GPU_MEMORY(chosen.pixels));
    return chosen;
}
