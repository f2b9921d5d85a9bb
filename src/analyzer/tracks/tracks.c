#include "analyzer/tracks/tracks.h"

#include "analyzer/counters.h"
#include "analyzer/latch.h"
#include "analyzer/tracks/crossing.h"
#include "analyzer/tracks/movers.h"
#include "analyzer/tracks/pace.h"
#include "analyzer/tracks/regions.h"
#include "base/log.h"

#include <stdio.h>
#include <string.h>

// What fills this much of the picture may be a cover on its way over the lens. Crossings wait until
// it has passed, for at most some seconds.
static const double LOOMING_SHARE = 0.4, LONGEST_WAIT = 2;

static const struct field state_field = {STATE_FIELD("motion")};

#define DIRECTION_FIELD(key, words)                                                                \
    {                                                                                              \
        (key), (words), NULL, "line_crossings_total", .whole = true, .headline = true,             \
                                                      .kind = VALUE_COUNTER, .subject = "line",    \
                                                      .name_key = "direction"                      \
    }

static const struct field line_fields[DIRECTION_COUNT] = {
    [DIRECTION_IN] = DIRECTION_FIELD("in", "In"),
    [DIRECTION_OUT] = DIRECTION_FIELD("out", "Out"),
};

struct watched_region {
    const struct zone_shape *shape;
    int first_value;
    struct region_size size;
};

struct tracks {
    const struct tracking_settings *settings;
    const struct line_list *lines;
    struct watched_region regions[1 + MAX_ZONES]; // the frame, then the zones
    int region_count;
    int state, moved, first_counters[MAX_LINES]; // indexes into a report's values; `moved` or -1

    bool misplaced; // by more than a little, at some time since `moved` turned on
    struct latch latch;
    struct movers movers;
    struct motion_pace pace;
    // Crossings since the analyzer was opened: all, and those that have done waiting.
    struct crossings seen, reported;
    double reported_at;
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

static void count_crossings(struct tracks *tracks, const struct report *report, bool known)
{
    const struct motion *motion = report->motion;
    const bool waiting = tracks->seen.total > tracks->reported.total;
    tracks->reported_at = waiting ? tracks->reported_at : report->time;
    const uint64_t total = tracks->seen.total;
    crossings_count(&tracks->seen, &tracks->movers.tracker, motion);
    if (tracks->seen.total != total) {
        repeats_forget(&tracks->movers.repeats);
    }
    if (!known) {
        tracks->seen = tracks->reported;
    } else if (tracks->movers.components.area < LOOMING_SHARE * motion->width * motion->height ||
               has_lasted(tracks->reported_at, report->time, LONGEST_WAIT)) {
        tracks->reported = tracks->seen;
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
    motion->lines = tracks->lines;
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
    report->values[tracks->regions[0].first_value + MOTION_OVERFLOW] =
        known ? (double)overflow : NAN;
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
    report_set_state(report, tracks->state, tracks->latch.state);
    for (int i = 0; i < tracks->lines->count; i++) {
        counters_report(report, tracks->first_counters[i], tracks->reported.counts[i],
                        DIRECTION_COUNT);
    }
}

static void interrupt(void *state)
{
    struct tracks *tracks = state;
    tracks->latch = LATCH_UNKNOWN;
    movers_clear(&tracks->movers);
    tracks->pace.frames = 0;
    tracks->seen = tracks->reported;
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

static size_t state_size(const struct analyzer_settings *settings)
{
    return settings->tracking ? sizeof(struct tracks) : 0;
}

static bool check_name(const struct line_list *lines, int index, struct option_problem *problem)
{
    const char *name = lines->items[index].name;
    for (int i = 0; i < index; i++) {
        if (strcmp(name, lines->items[i].name) == 0) {
            char key[32];
            snprintf(key, sizeof key, "lines.[%d].name", index);
            return option_refuse(problem, key, "two lines are named \"%s\"; rename one", name);
        }
    }
    return true;
}

static bool describe(const struct analyzer_settings *settings, struct schema *schema,
                     struct option_problem *problem)
{
    const int share = schema_find(schema, "motion.share");
    const struct field *fields = share < 0 ? NULL : schema->values[share].field - MOTION_SHARE;
    for (int zone = 0; fields && zone < schema->zone_count; zone++) {
        for (int i = 0; i < MOTION_OVERFLOW && !schema->zones[zone].skips_motion; i++) {
            schema_add(schema, zone, "motion", &fields[i], 0);
        }
    }
    for (int i = 0; i < settings->lines->count; i++) {
        if (!check_name(settings->lines, i, problem)) {
            return false;
        }
        counters_describe(schema, "lines", settings->lines->items[i].name, line_fields,
                          DIRECTION_COUNT);
    }
    schema_add(schema, WHOLE_FRAME, "states", &state_field, 0);
    return true;
}

static bool open_tracks(void *state, const struct analyzer_settings *settings,
                        const struct schema *schema, struct store *store)
{
    (void)store;
    static const struct zone_shape whole_frame;
    struct tracks *tracks = state;
    tracks->settings = settings->tracking;
    tracks->lines = settings->lines;
    tracks->regions[tracks->region_count++] = (struct watched_region){
        &whole_frame, .first_value = schema_find(schema, "motion.share") - MOTION_SHARE};
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const int share = schema_findf(schema, "zones.%s.motion.share", schema->zones[zone].name);
        if (share >= 0) {
            tracks->regions[tracks->region_count++] = (struct watched_region){
                schema->zones[zone].shape, .first_value = share - MOTION_SHARE};
        }
    }
    tracks->state = schema_find(schema, "states.motion");
    tracks->moved = schema_find(schema, "states.moved");
    for (int i = 0; i < tracks->lines->count; i++) {
        tracks->first_counters[i] =
            counters_find(schema, "lines", tracks->lines->items[i].name, line_fields);
    }
    interrupt(tracks);
    return true;
}

const struct analyzer tracks_analyzer = {
    .size = state_size,
    .describe = describe,
    .open = open_tracks,
    .analyze = analyze,
    .interrupt = interrupt,
    .inherit = inherit,
};
