// The first known frame's answers, worked out on the host with no OpenCL. That is possible for the
// metrics that are on by default, on the luma of an 8-bit frame.
#pragma once

#include "pipeline/answers.h"
#include "pipeline/pipeline.h"

enum plain_effort {
    PLAIN_QUICK, // only the whole frame's `stats`, in a few milliseconds
    PLAIN_THOROUGH,
};

// Whether they are all that this metric reports, in the frame and in every zone.
bool plain_answers_cover(const struct pipeline_request *request, int metric);
// Adds those that it can. False if memory is short.
bool plain_answers_add(struct answers *answers, const struct pipeline_request *request,
                       enum plain_effort effort, struct error *error);
