// Turns a frame, in whatever layout it came, into a plane.
#pragma once

#include "model/frame.h"
#include "ops/plane.h"

// A frame that already is such a plane is used where it lies, with no launch.
struct plane ingest_plan(struct gpu_plan *plan, const struct layout *layout, enum channel channel);
