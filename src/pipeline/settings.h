// What to measure: the planes, the metrics and the zones.
#pragma once

#include "metric/table.h"
#include "ops/filter.h"

// How a plane is made from a frame.
struct plane_settings {
    int channel;                 // enum channel; -1 in a zone that takes the frame's
    struct filter_chain filters; // a count of -1 in a zone that takes the frame's
};

struct metric_choices {
    int count; // -1 for all that are enabled
    int items[METRIC_COUNT];
};

struct zone_settings {
    char name[OPTION_NAME_SIZE];
    char title[OPTION_TITLE_SIZE];
    struct zone_shape shape;
    struct plane_settings plane;
    struct metric_choices metrics;
    bool ignore_motion;
};

struct zone_list {
    int count;
    struct zone_settings items[MAX_ZONES];
};

// Large: keep it off the stack.
struct pipeline_settings {
    struct gpu_settings opencl;
    struct plane_settings plane;
    struct metric_settings metrics;
    struct zone_list zones;
    struct patch_list patches; // not a key: what the analyzers ask to have cut
    bool editable; // not a key: the page shows colour, and adds zones, which must compile nothing
    bool keeps_frames; // not a key: each report comes with its frame, in colour, for pictures
};

// Its keys stand at the top level of the configuration.
extern const struct option_table pipeline_options;

// Whether any plane may be made from red, green or blue, so that the source must deliver colour.
bool pipeline_needs_colour(const struct pipeline_settings *settings);

// Whether a zone is to have the metric with this index, if that is enabled.
bool zone_wants(const struct zone_settings *zone, int metric);
// Refuses a zone that names a metric which it cannot have.
bool pipeline_check_zones(const struct pipeline_settings *settings, struct option_problem *problem);

// Adds the zones and the metrics' values to an empty schema.
void pipeline_describe(const struct pipeline_settings *settings, struct schema *schema);
