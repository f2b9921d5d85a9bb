// The pipeline that a configuration asks for.
#pragma once

#include "daemon/config.h"
#include "pipeline/pipeline.h"

// A stand-in for a camera that has not answered: as configured, or else 1080p YUYV.
// Planning for it finds what the device cannot run, and builds the kernels ahead of time.
struct source_info planning_guess(const struct config *config);
// Whether some enabled sink may ask for pictures or points.
bool planning_inspects(const struct config *config);
// Free the result with pipeline_free().
struct pipeline *planning_plan(struct gpu *gpu, const struct config *config,
                               const struct source_info *info, bool inspectable,
                               struct error *error);
