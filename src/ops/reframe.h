// Turns, crops and reduces the uploaded frame, before anything else reads it.
#pragma once

#include "gpu/plan.h"
#include "model/framing.h"

// From here on gpu_frame() is the result, whose layout is returned. It keeps the samples' type and
// range, so it measures as the same picture made beforehand would. Launches nothing for no change.
struct layout reframe_plan(struct gpu_plan *plan, const struct layout *layout,
                           const struct framing_settings *settings);
