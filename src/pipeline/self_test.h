// Runs the known frames through a pipeline that has measured nothing yet, with the very kernels and
// launches that will measure the camera. Each call leaves the pipeline rewound.
#pragma once

#include "pipeline/plain_answers.h"

// Measures several frames, so that the stages with a memory have something to remember. The
// pipeline is then fit only to be freed.
bool self_test_answer(struct pipeline *pipeline, struct answers *answers, struct error *error);

// Launches every kernel and, unless opencl.self_test is off, compares the results with plain C's.
// `request` is what the pipeline was planned with. If `cpu_answers` is not NULL, the results are
// compared with those too, and afterwards the pipeline may only be freed.
bool self_test_run(struct pipeline *pipeline, const struct pipeline_request *request,
                   enum plain_effort effort, const struct answers *cpu_answers,
                   struct error *error);

// The least time that a frame takes in a few tries. It stops at one that takes at most `enough`.
bool self_test_time(struct pipeline *pipeline, double enough, double *seconds, struct error *error);
