#include "analyzer/tracks/zone_motion.h"

// A zone has the metric's fields up to the overflow, and then its own in place of that.
enum { ZONE_DWELL = MOTION_OVERFLOW };

// A stay is given to this part of a second.
static const double STAY_STEP = 0.01;

static const struct field dwell_field = {"dwell",
                                         "Longest stay",
                                         "s",
                                         "motion_dwell_seconds",
                                         .headline = true,
                                         .answer = true,
                                         .device_class = "duration"};

enum { STAY_ZONE, STAY_TRACK, STAY_SECONDS };
static const struct event_field stay_fields[] = {
    [STAY_ZONE] = {"zone", EVENT_NAME},
    [STAY_TRACK] = {"track", EVENT_NUMBER},
    [STAY_SECONDS] = {"stayed", EVENT_NUMBER},
};
static const struct event_type stay_event = {"stay", EVENT_FIELDS(stay_fields)};

static const struct field *metric_fields(const struct schema *schema)
{
    const int share = schema_find(schema, "motion.share");
    if (share < 0) {
        return NULL;
    }
    return schema->values[share].field - MOTION_SHARE;
}

void zone_motion_describe(struct schema *schema)
{
    const struct field *fields = metric_fields(schema);
    for (int zone = 0; fields && zone < schema->zone_count; zone++) {
        if (schema->zones[zone].skips_motion) {
            continue;
        }
        for (int i = 0; i < ZONE_DWELL; i++) {
            schema_add(schema, zone, "motion", &fields[i], 0);
        }
        schema_add(schema, zone, "motion", &dwell_field, 0);
        schema_add_event_type(schema, &stay_event);
    }
}

void zone_motion_open(struct zone_motion *zones, const struct analyzer_output *output)
{
    static const struct zone_shape whole_frame;
    const struct schema *schema = output->schema;
    const struct field *fields = metric_fields(schema);
    zones->output = output;
    for (int zone = WHOLE_FRAME; zone < schema->zone_count; zone++) {
        const int first_value = schema_index(schema, fields, zone, NULL);
        if (first_value >= 0) {
            zones->regions[zones->region_count++] = (struct watched_region){
                .zone = zone,
                .shape = zone == WHOLE_FRAME ? &whole_frame : schema->zones[zone].shape,
                .first_value = first_value,
            };
        }
    }
}

bool zone_motion_is_measured(const struct zone_motion *zones, const struct report *report)
{
    return report->fresh[zones->regions[0].first_value];
}

static struct visitor visitor_of(const struct target *target, double seen,
                                 const struct motion *motion)
{
    const struct vector centre = box_centre(target->box);
    const struct vector size = motion_size(motion);
    return (struct visitor){target->id,
                            {centre.x / size.x, centre.y / size.y},
                            box_side(target->box) / MAX(size.x, size.y),
                            seen};
}

// A piece of someone has no stay of its own.
static int list_visitors(const struct movers *movers, const struct motion *motion,
                         struct visitor visitors[MAX_TRACKS + MAX_DORMANT])
{
    int count = 0;
    for (int t = 0; t < movers->tracker.count; t++) {
        const struct track *track = &movers->tracker.tracks[t];
        if (track->trial.mover && track->target.standing != TARGET_PART) {
            visitors[count++] = visitor_of(&track->target, track->seen, motion);
        }
    }
    for (int i = 0; i < movers->dormant.count; i++) {
        const struct dormant_mover *mover = &movers->dormant.items[i];
        visitors[count++] = visitor_of(&mover->target, mover->seen, motion);
    }
    return count;
}

static double rounded_seconds(double seconds)
{
    return round(seconds / STAY_STEP) * STAY_STEP;
}

static void raise_stays(struct zone_motion *zones, double time)
{
    struct stay stay;
    while (stays_take_ended(&zones->stays, time, &stay)) {
        struct event event = event_make(&stay_event);
        event.fields[STAY_ZONE].name = zones->output->schema->zones[stay.zone].name;
        event.fields[STAY_TRACK].number = stay.visitor.id;
        event.fields[STAY_SECONDS].number = rounded_seconds(stay_seconds(&stay));
        output_raise(zones->output, &event);
    }
}

void zone_motion_report(struct zone_motion *zones, const struct movers *movers, bool overflow,
                        struct report *report)
{
    struct visitor visitors[MAX_TRACKS + MAX_DORMANT];
    const int visitor_count = list_visitors(movers, report->motion, visitors);
    for (int i = 0; i < zones->region_count; i++) {
        struct watched_region *region = &zones->regions[i];
        double values[MOTION_FIELD_COUNT];
        region_measure(region->shape, &region->size, report->motion, values);
        if (region->zone == WHOLE_FRAME) {
            values[MOTION_OVERFLOW] = overflow;
        } else {
            values[ZONE_DWELL] = rounded_seconds(
                stays_follow(&zones->stays, region->zone, region->shape, visitors, visitor_count));
        }
        for (int field = 0; field < MOTION_FIELD_COUNT; field++) {
            report_set(report, region->first_value + field, values[field]);
        }
    }
    raise_stays(zones, report->time);
}

void zone_motion_report_unknown(struct zone_motion *zones, const struct movers *movers,
                                const char *reason, struct report *report)
{
    // Only a dormant mover can be known again afterwards. How long the others stay is never known.
    struct visitor visitors[MAX_TRACKS + MAX_DORMANT];
    stays_keep_only(&zones->stays, visitors, list_visitors(movers, report->motion, visitors));
    for (int i = 0; i < zones->region_count; i++) {
        for (int field = 0; field < MOTION_FIELD_COUNT; field++) {
            report_set(report, zones->regions[i].first_value + field, NAN);
            report_explain(report, zones->regions[i].first_value + field, reason);
        }
    }
}

void zone_motion_skip(const struct zone_motion *zones, struct report *report)
{
    for (int i = 0; i < zones->region_count; i++) {
        for (int field = 0; field < MOTION_FIELD_COUNT; field++) {
            report->fresh[zones->regions[i].first_value + field] = false;
        }
    }
}

void zone_motion_inherit(struct zone_motion *zones, const struct zone_motion *previous)
{
    const struct schema *schema = zones->output->schema;
    for (int i = 0; i < previous->stays.count; i++) {
        struct stay stay = previous->stays.items[i];
        stay.zone = schema_find_zone(schema, previous->output->schema->zones[stay.zone].name);
        if (stay.zone >= 0 && !schema->zones[stay.zone].skips_motion) {
            zones->stays.items[zones->stays.count++] = stay;
        }
    }
}
