// Lays out what a frame goes through: each view's planes and crops, and the metrics on them.
#pragma once

#include "pipeline/pipeline.h"

// One metric, planned on one view.
struct measurement {
    struct measurement *next;
    const struct metric *metric;
    void *state;
    bool unknown; // it is of a colour that the source lacks
    int every;
    int value_count;
    int region_count;
    // Each region's place in the report, or -1 if it is not reported.
    int first_value[1 + MAP_MAX_ZONES];
};

struct pipeline {
    struct gpu_plan *plan;
    struct pipeline_request request; // its layout is the one after reframing
    struct layout source_layout;
    struct plane channels[CHANNEL_BLUE + 1]; // unfiltered, each planned when first needed
    struct measurement *measurements;
    struct picture plane, colour[3];
    bool lacks_colour; // for the view that is being planned

    struct report report;
    uint64_t next_frame;
    double uploaded_time, started_time;
    bool inspecting;
};

// Adds them to the pipeline's plan, and makes room for its report.
void stages_plan(struct pipeline *pipeline);
