// Cuts patches straight from the frame, in colour where it has any.
#pragma once

#include "gpu/plan.h"
#include "model/frame.h"
#include "model/patch.h"
#include "model/zone.h"

// `zones` has the shapes that the list's items refer to. Each size takes one program and one
// launch, however many patches have it.
struct patch_batch patches_plan(struct gpu_plan *plan, const struct layout *layout,
                                const struct patch_list *list,
                                const struct zone_shape *const *zones);
