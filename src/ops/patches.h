// Cuts zones' patches straight from the frame, in colour where it has any.
#pragma once

#include "gpu/plan.h"
#include "model/frame.h"
#include "model/patch.h"
#include "model/zone.h"

// For at least one zone.
struct patch_batch patches_plan(struct gpu_plan *plan, const struct layout *layout,
                                const struct zone_shape *const *shapes, int count);
