// Turns a frame, in whatever layout it came, into a plane.
#pragma once

#include "gpu/run.h"
#include "model/frame.h"
#include "ops/plane.h"

// Matches FRAME_PARAMS in cl/lib/frame.cl.
#define GPU_FRAME(plan, layout)                                                                    \
    GPU_MEMORY(gpu_frame(plan)), GPU_COMPONENT((layout)->components[0]),                           \
        GPU_COMPONENT((layout)->components[1]), GPU_COMPONENT((layout)->components[2])
#define GPU_COMPONENT(component) GPU_INT((component).offset), GPU_INT((component).stride)

// The macros of cl/lib/frame.cl. A sample with no weight gets a step of 0.
void ingest_define_samples(struct gpu_defines *defines, const struct layout *layout,
                           const double weights[3]);
// For a kernel that reads a colour frame itself: the macros of cl/lib/frame.cl, and MIXES, which
// has for each channel the three weights and the bias that give its grey levels.
void ingest_define_channels(struct gpu_defines *defines, const struct layout *layout);

// A frame that already is such a plane is used where it lies, with no launch.
struct plane ingest_plan(struct gpu_plan *plan, const struct layout *layout, enum channel channel);
