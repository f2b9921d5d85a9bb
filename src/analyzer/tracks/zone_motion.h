// Motion's values for the frame and for each zone, and the events of stays in zones.
#pragma once

#include "analyzer/output.h"
#include "analyzer/tracks/movers.h"
#include "analyzer/tracks/regions.h"
#include "analyzer/tracks/stays.h"

struct watched_region {
    int zone; // or WHOLE_FRAME
    const struct zone_shape *shape;
    int first_value;
    struct region_size size;
};

struct zone_motion {
    const struct analyzer_output *output;
    struct watched_region regions[1 + MAX_ZONES]; // the frame, then the zones
    int region_count;
    struct stays stays;
};

// The metric must have added the whole frame's values.
void zone_motion_describe(struct schema *schema);
// For a zeroed one.
void zone_motion_open(struct zone_motion *zones, const struct analyzer_output *output);
// Whether the metric has measured this frame.
bool zone_motion_is_measured(const struct zone_motion *zones, const struct report *report);

// For each frame, one of these: when the movers are known, when they are not, and when the metric
// has sat the frame out.
void zone_motion_report(struct zone_motion *zones, const struct movers *movers, bool overflow,
                        struct report *report);
void zone_motion_report_unknown(struct zone_motion *zones, const struct movers *movers,
                                const char *reason, struct report *report);
void zone_motion_skip(const struct zone_motion *zones, struct report *report);

// For a reload: keeps the stays in the zones that have kept their names.
void zone_motion_inherit(struct zone_motion *zones, const struct zone_motion *previous);
