#include "analyzer/tracks/tracks.h"

#include "analyzer/latch.h"
#include "analyzer/tracks/crossing.h"
#include "analyzer/tracks/movers.h"
#include "analyzer/tracks/pace.h"
#include "analyzer/tracks/regions.h"
#include "base/log.h"

#include <string.h>

// What fills this share of the picture may be a cover on its way over the lens, so crossings wait
// until it has passed.
static const double LOOMING_SHARE = 0.4;
// Seconds for which they wait at most.
static const double LONGEST_WAIT = 2;

static const struct option_spec options[] = {
    {OPTION(struct tracks_settings, lines, LIST), OPTION_ITEMS(struct line_list, &line_option),
     .help = "Lines whose crossings are counted. A line turns `motion` on."},
};

static const struct field state_fields[] = {{STATE_FIELD("motion"), .device_class = "motion"}};

static const struct event_field crossing_event_fields[] = {
    {"line", EVENT_NAME},
    {"direction", EVENT_NAME},
    {"total", EVENT_NUMBER},
};
static const struct event_type crossing_event = {"crossing", EVENT_FIELDS(crossing_event_fields)};

#define CROSSING_COUNTER                                                                           \
    .prometheus = "line_crossings_total", .whole = true, .headline = true, .kind = VALUE_COUNTER,  \
    .subject = "line", .name_key = "direction", .event = &crossing_event

static const struct field line_fields[DIRECTION_COUNT] = {
    [DIRECTION_IN] = {"in", "In", CROSSING_COUNTER},
    [DIRECTION_OUT] = {"out", "Out", CROSSING_COUNTER},
};

struct watched_region {
    const struct zone_shape *shape;
    int first_value;
    struct region_size size;
};

struct tracks {
    const struct tracking_settings *settings;
    const struct line_list *lines;
    const struct analyzer_output *output;
    struct watched_region regions[1 + MAX_ZONES]; // the frame, then the zones
    int region_count;

    // Indexes into a report's values.
    int state;
    int moved; // -1 without health
    int first_counters[MAX_LINES];

    bool misplaced; // by more than a little, at some time since `moved` turned on
    struct latch latch;
    struct movers movers;
    struct motion_pace pace;
    struct crossings waiting; // seen, but not yet counted
    double waiting_since;
};

// A mount that sags a little raises `moved` for good, yet leaves each line within its dead band.
static bool is_nearly_in_place(const struct view_status *view)
{
    return !view->misaligned && hypotf(view->shift[0], view->shift[1]) <= WIDEST_DEAD_BAND;
}

static bool can_see(struct tracks *tracks, const struct report *report)
{
    const bool moved =
        tracks->moved >= 0 && state_from_value(report->values[tracks->moved]) == STATE_ON;
    tracks->misplaced = moved && (tracks->misplaced || !is_nearly_in_place(&report->view));
    return report->view.visibility != VISIBILITY_LOST && !tracks->misplaced;
}

static void count_waiting_crossings(struct tracks *tracks, struct report *report)
{
    for (int line = 0; line < tracks->lines->count; line++) {
        for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
            const int counter = tracks->first_counters[line] + direction;
            for (int i = 0; i < tracks->waiting.counts[line][direction]; i++) {
                const double total = output_count(tracks->output, report, counter, 1);
                const struct event event = schema_event(report->schema, counter, total);
                output_raise(tracks->output, &event);
            }
        }
    }
    tracks->waiting = (struct crossings){0};
}

static void count_crossings(struct tracks *tracks, struct report *report, bool known)
{
    const struct motion *motion = report->motion;
    const int before = tracks->waiting.total;
    if (before == 0) {
        tracks->waiting_since = report->time;
    }
    crossings_count(&tracks->waiting, &tracks->movers.tracker, tracks->lines, motion->width,
                    motion->height);
    if (tracks->waiting.total > before) {
        repeats_forget(&tracks->movers.repeats);
    }
    const bool looming =
        tracks->movers.components.area >= LOOMING_SHARE * motion->width * motion->height;
    if (!known) {
        tracks->waiting = (struct crossings){0};
    } else if (!looming || has_lasted(tracks->waiting_since, report->time, LONGEST_WAIT)) {
        count_waiting_crossings(tracks, report);
    }
}

static void watch_pace(struct tracks *tracks, double time)
{
    const double fps = motion_pace_count(&tracks->pace, time);
    if (fps > 0) {
        log_warning("motion gets only %.2g frames a second and needs %d, so movers and crossings "
                    "will be missed; use a stream and not snapshots, raise source.fps, lower "
                    "motion.every or, if frames are dropped, measure less",
                    fps, LEAST_MOTION_FPS);
    }
}

// While the background is not ready, the state stays as it was.
static void follow(struct tracks *tracks, struct report *report, bool sees)
{
    struct motion *motion = report->motion;
    const bool known = movers_find(&tracks->movers, motion, tracks->settings, report->time, sees);
    count_crossings(tracks, report, known);
    if (known) {
        movers_show(&tracks->movers, motion);
        const struct latch_delays delays = {.on = tracks->settings->on_delay,
                                            .off = tracks->settings->off_delay};
        latch_feed(&tracks->latch, motion->mover_count > 0 ? STATE_ON : STATE_OFF, report->time,
                   &delays);
    }
    for (int i = 0; i < tracks->region_count; i++) {
        struct watched_region *region = &tracks->regions[i];
        double *values = report->values + region->first_value;
        values[MOTION_SHARE] = values[MOTION_TRACKS] = NAN;
        if (known) {
            region_measure(region->shape, &region->size, motion, values);
        }
    }
    const bool overflow = tracks->movers.tracker.overflow || tracks->movers.components.overflow;
    double *frame_values = report->values + tracks->regions[0].first_value;
    frame_values[MOTION_OVERFLOW] = known ? (double)overflow : NAN;
}

static void analyze(void *state, struct report *report)
{
    struct tracks *tracks = state;
    const bool sees = can_see(tracks, report);
    const bool measured = report->fresh[tracks->regions[0].first_value];
    if (measured) {
        watch_pace(tracks, report->time);
        follow(tracks, report, sees);
    }
    for (int i = 1; i < tracks->region_count; i++) {
        memset(report->fresh + tracks->regions[i].first_value, measured, MOTION_OVERFLOW);
    }
    if (!sees) {
        tracks->latch = LATCH_UNKNOWN;
    }
    output_set_state(tracks->output, report, tracks->state, tracks->latch.state);
    report_explain(report, tracks->state,
                   sees ? "the background is still being learned" : report->view.reason);
}

static struct mark_point line_end(struct vertex vertex)
{
    return (struct mark_point){(float)vertex.items[0], (float)vertex.items[1]};
}

static void draw(const void *state, const struct report *report, struct marks *marks)
{
    const struct tracks *tracks = state;
    const struct motion *motion = report->motion;
    for (int i = 0; motion && i < motion->mover_count; i++) {
        const struct box box = motion->movers[i];
        const float width = (float)motion->width;
        const float height = (float)motion->height;
        marks_add(marks, (struct mark){MARK_BOX, MARKS_MOTION,
                                       .from = {box.left / width, box.top / height},
                                       .to = {box.right / width, box.bottom / height}});
    }
    for (int i = 0; i < tracks->lines->count; i++) {
        const struct line_settings *line = &tracks->lines->items[i];
        const struct mark mark = {MARK_TRIPWIRE, MARKS_LINES, .from = line_end(line->from),
                                  .to = line_end(line->to)};
        marks_add_text(marks, mark, "%s in", line->name);
    }
}

static void interrupt(void *state)
{
    struct tracks *tracks = state;
    tracks->latch = LATCH_UNKNOWN;
    movers_clear(&tracks->movers);
    tracks->pace.frames = 0;
    tracks->waiting = (struct crossings){0};
}

// If the metric has not kept its background, the tracks end while it learns, and the state holds.
static void inherit(void *state, const void *previous_state)
{
    struct tracks *tracks = state;
    const struct tracks *previous = previous_state;
    tracks->latch = previous->latch;
    tracks->misplaced = previous->misplaced;
    tracks->movers = previous->movers;
    tracks->pace = previous->pace;
    repeats_forget(&tracks->movers.repeats);
    crossings_change_lines(&tracks->movers.tracker, previous->lines, tracks->lines);
}

static bool enabled(const void *values, const struct product_settings *products)
{
    const struct tracks_settings *settings = values;
    return products->tracks || settings->lines.count > 0;
}

// The metric has added them for the whole frame.
static const struct field *motion_fields(const struct schema *schema)
{
    const int share = schema_find(schema, "motion.share");
    if (share < 0) {
        return NULL;
    }
    return schema->values[share].field - MOTION_SHARE;
}

static bool describe(const void *values, struct schema *schema, struct option_problem *problem)
{
    (void)problem;
    const struct tracks_settings *settings = values;
    const struct field *fields = motion_fields(schema);
    for (int zone = 0; fields && zone < schema->zone_count; zone++) {
        for (int i = 0; i < MOTION_OVERFLOW && !schema->zones[zone].skips_motion; i++) {
            schema_add(schema, zone, "motion", &fields[i], 0);
        }
    }
    for (int i = 0; i < settings->lines.count; i++) {
        schema_add_item(schema, "lines", settings->lines.items[i].name, line_fields,
                        DIRECTION_COUNT);
    }
    return true;
}

static void warn(const void *values, int width, int height)
{
    const struct tracks_settings *settings = values;
    for (int i = 0; i < settings->lines.count; i++) {
        const struct line_settings *line = &settings->lines.items[i];
        if (!line_can_be_crossed(line, width, height)) {
            log_warning("line \"%s\" is so near the picture's edge that nothing can cross it: move "
                        "it inwards, until a whole mover fits on each side",
                        line->name);
        }
    }
}

static void find_regions(struct tracks *tracks, const struct schema *schema)
{
    static const struct zone_shape whole_frame;
    const struct field *fields = motion_fields(schema);
    for (int zone = WHOLE_FRAME; zone < schema->zone_count; zone++) {
        const int first_value = schema_index(schema, fields, zone, NULL);
        if (first_value >= 0) {
            tracks->regions[tracks->region_count++] = (struct watched_region){
                .shape = zone == WHOLE_FRAME ? &whole_frame : schema->zones[zone].shape,
                .first_value = first_value,
            };
        }
    }
}

static void *open_tracks(const struct analyzer_context *context)
{
    const struct tracks_settings *settings = context->settings;
    const struct schema *schema = context->schema;
    struct tracks *tracks = arena_alloc(context->arena, sizeof *tracks);
    if (!tracks) {
        return NULL;
    }
    tracks->settings = context->products.tracks;
    tracks->lines = &settings->lines;
    tracks->output = context->output;
    find_regions(tracks, schema);
    tracks->state = context->first_value;
    tracks->moved = schema_find_state(schema, "moved");
    for (int i = 0; i < tracks->lines->count; i++) {
        tracks->first_counters[i] =
            schema_index(schema, line_fields, WHOLE_FRAME, tracks->lines->items[i].name);
    }
    interrupt(tracks);
    return tracks;
}

const struct analyzer tracks_analyzer = {
    .options = {OPTION_TABLE(options)},
    .enabled = enabled,
    .needs = NEEDS_TRACKS | NEEDS_EVERY_FRAME,
    ANALYZER_FIELDS("states", state_fields),
    .describe = describe,
    .warn = warn,
    .open = open_tracks,
    .analyze = analyze,
    .draw = draw,
    .interrupt = interrupt,
    .inherit = inherit,
};
