// What a camera is asked to do, and the report that follows from it.
#pragma once

#include "analyzer/table.h"
#include "pipeline/settings.h"
#include "source/source.h"

// Large: keep it off the stack.
struct camera_settings {
    struct source_settings source;
    struct pipeline_settings pipeline;
    struct analyzer_settings analyzers;
};

// Its keys stand at the top level of the configuration.
extern const struct option_table camera_options;

struct product_settings camera_products(const struct camera_settings *settings);
// Turns on what other settings need, and fills an empty schema.
bool camera_describe(struct camera_settings *settings, struct schema *schema,
                     struct option_problem *problem);
// For the configured source or, if `path` is not NULL, another. It is not for real time.
struct source_request camera_source_request(const struct camera_settings *settings,
                                            const char *path);
// A stand-in for a source that has not answered: as configured, or else 1080p YUYV. Planning for it
// finds what the device cannot run, and builds the kernels ahead of time.
struct source_info camera_guess_source(const struct camera_settings *settings);
