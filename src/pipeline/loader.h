// Gets a plan's kernels from the cache. A child process compiles the missing ones, and stores them
// only if they measure the known frames correctly. So everything in the cache has passed that test.
#pragma once

#include "pipeline/compiler.h"
#include "pipeline/pipeline.h"

// What to do about kernels that the cache lacks, if they have failed lately.
enum loader_retry {
    LOADER_TRY_AGAIN,
    LOADER_TRUST_FAILURES,
};

// As pipeline_plan(). It may wait minutes for the child.
struct pipeline *loader_plan(struct gpu *gpu, const struct pipeline_request *request,
                             enum loader_retry retry, struct error *error);
// The child's work, for compiler_serve().
bool loader_compile(const struct compiler_job *job, struct answers *answers, struct error *error);
