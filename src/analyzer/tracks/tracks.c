#include "analyzer/tracks/tracks.h"

#include "analyzer/latch.h"
#include "analyzer/tracks/counting.h"
#include "analyzer/tracks/detected.h"
#include "analyzer/tracks/kind_examples.h"
#include "analyzer/tracks/pace.h"
#include "analyzer/tracks/resources.h"
#include "analyzer/tracks/tuning.h"
#include "analyzer/tracks/zone_motion.h"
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
    {OPTION(struct tracks_settings, detector, GROUP), .table = &detector_options},
};

static const struct field state_fields[] = {{STATE_FIELD("motion"), .device_class = "motion"}};

struct tracks {
    const struct tracking_settings *settings;
    const struct line_list *lines;
    const struct analyzer_output *output;
    struct tracks_resources *resources;
    struct watched_pixels *watched; // NULL if no zone is left out

    // Indexes into a report's values. Those after the first are -1 if there is no such state.
    int state;
    int moved, dark, covered;
    int detector_down;

    bool misplaced; // by more than a little, at some time since `moved` turned on
    struct latch latch;
    struct motion_pace pace;
    struct movers movers;
    struct detected_tracks detected;
    struct detections detections; // working memory
    struct passages passages;
    bool overflow; // of the passages, in this frame
    struct counting counting;
    struct zone_motion zones;
};

// --- Whether the camera sees

static bool is_on(const struct report *report, int state)
{
    return state >= 0 && state_from_value(report->values[state]) == STATE_ON;
}

// A mount that sags a little raises `moved` for good, yet leaves each line within its dead band.
static bool is_nearly_in_place(const struct view_status *view)
{
    return !view->misaligned && hypotf(view->shift[0], view->shift[1]) <= WIDEST_DEAD_BAND;
}

// Light that is too dim for a rule's level still shows what moves.
static bool can_see(struct tracks *tracks, const struct report *report)
{
    if (!is_on(report, tracks->moved)) {
        tracks->misplaced = false;
    } else if (!is_nearly_in_place(&report->view)) {
        tracks->misplaced = true;
    }
    return !tracks->misplaced && !is_on(report, tracks->dark) && !is_on(report, tracks->covered);
}

static const char *why_unknown(const struct tracks *tracks, const struct report *report, bool sees)
{
    if (!sees) {
        return report->view.reason;
    }
    switch (tracks->movers.fit) {
    case FIT_BLANK:
        return "the picture is blank";
    case FIT_DIFFERENT:
        return "the whole picture has changed";
    default:
        return "the background is still being learned";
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

// --- Crossings

static void name_after(struct passage *passage, const struct tracks *tracks,
                       const struct detected_track *track)
{
    passage->detected_track = track->target.id;
    memcpy(passage->kind, tracks->resources->labels.items[detected_label(track)], KIND_NAME_SIZE);
}

// Brings the boxes into the reduced picture's pixels, without those that motion would leave out.
static void take_boxes(struct tracks *tracks, const struct detections *answer,
                       const struct motion *motion)
{
    const struct vector size = motion_size(motion);
    struct detections *kept = &tracks->detections;
    kept->time = answer->time;
    kept->count = 0;
    for (int i = 0; i < answer->count; i++) {
        struct found_box found = answer->items[i];
        if (box_area(found.box) < tracks->settings->min_size) {
            continue;
        }
        found.box = box_scaled(found.box, size);
        const struct vector centre = box_centre(found.box);
        if (!tracks->watched || region_is_watched(tracks->watched, centre.x, centre.y)) {
            kept->items[kept->count++] = found;
        }
    }
}

static void follow_detected(struct tracks *tracks, const struct detections *answer,
                            const struct motion *motion, const struct line_map *map)
{
    take_boxes(tracks, answer, motion);
    detected_update(&tracks->detected, &tracks->detections, motion_size(motion),
                    &tracks->movers.tracker.last_id);
    for (int t = 0; t < tracks->detected.count; t++) {
        struct detected_track *track = &tracks->detected.items[t];
        if (track->seen != answer->time) {
            continue;
        }
        struct passage pattern = {.by_detector = true, .time = answer->time};
        name_after(&pattern, tracks, track);
        if (!passages_follow(&tracks->passages, &track->target, map, &pattern)) {
            tracks->overflow = true;
        }
    }
}

static void follow_movers(struct tracks *tracks, const struct line_map *map, double time)
{
    struct tracker *tracker = &tracks->movers.tracker;
    for (struct track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++) {
        if (track->seen != time) {
            continue;
        }
        struct passage pattern = {.time = time};
        const struct detected_track *covering =
            detected_covering(&tracks->detected, track->target.box, time);
        if (covering) {
            name_after(&pattern, tracks, covering);
        }
        if (!passages_follow(&tracks->passages, &track->target, map, &pattern)) {
            tracks->overflow = true;
        }
    }
}

// What has been taught names the crossings that the detector has not, and can rule out any.
static void count_passages(struct tracks *tracks, struct report *report)
{
    const struct motion *motion = report->motion;
    const bool looming =
        tracks->movers.components.area >= LOOMING_SHARE * motion->width * motion->height;
    struct passage *passage;
    while ((passage = passages_next(&tracks->passages, report->time, looming ? LONGEST_WAIT : 0))) {
        const char *taught = kinds_judge(&tracks->resources->taught, passage);
        if (taught && strcmp(taught, KIND_NONE) == 0) {
            continue;
        }
        if (taught && !passage->kind[0]) {
            memcpy(passage->kind, taught, KIND_NAME_SIZE);
        }
        counting_count(&tracks->counting, report, passage);
    }
}

// --- Each frame

// While the background is not ready, the state stays as it was.
static void follow(struct tracks *tracks, struct report *report, bool sees)
{
    struct motion *motion = report->motion;
    const struct line_map map = {tracks->lines, motion->width, motion->height};
    if (tracks->watched) {
        region_leave_out(tracks->watched, report->schema, motion);
    }
    const struct movers_request request = {tracks->settings, &map, report->time, sees};
    const bool known = movers_find(&tracks->movers, motion, &request);
    const struct detections *answer = NULL;
    if (tracks->resources->detector) {
        answer = detector_feed(tracks->resources->detector, report,
                               movers_are_stirring(&tracks->movers));
    }
    if (!known) {
        tracks->detected.count = 0;
        tracks->passages.count = 0;
        zone_motion_report_unknown(&tracks->zones, &tracks->movers,
                                   why_unknown(tracks, report, sees), report);
        return;
    }
    tracks->overflow = tracks->movers.tracker.overflow || tracks->movers.components.overflow;
    passages_begin_frame(&tracks->passages, report->time);
    if (answer) {
        follow_detected(tracks, answer, motion, &map);
    }
    follow_movers(tracks, &map, report->time);
    count_passages(tracks, report);

    movers_show(&tracks->movers, motion);
    zone_motion_report(&tracks->zones, &tracks->movers, tracks->overflow, report);
    const struct latch_delays delays = {.on = tracks->settings->on_delay,
                                        .off = tracks->settings->off_delay};
    latch_feed(&tracks->latch, motion->mover_count > 0 ? STATE_ON : STATE_OFF, report->time,
               &delays);
}

static void analyze(void *state, struct report *report)
{
    struct tracks *tracks = state;
    const bool sees = can_see(tracks, report);
    if (zone_motion_is_measured(&tracks->zones, report)) {
        watch_pace(tracks, report->time);
        follow(tracks, report, sees);
    } else {
        zone_motion_skip(&tracks->zones, report);
    }
    counting_report_inside(&tracks->counting, report);
    if (!sees) {
        tracks->latch = LATCH_UNKNOWN;
    }
    output_set_state(tracks->output, report, tracks->state, tracks->latch.state);
    report_explain(report, tracks->state, why_unknown(tracks, report, sees));
    if (tracks->resources->detector) {
        const bool down = detector_is_down(tracks->resources->detector);
        output_set_state(tracks->output, report, tracks->detector_down,
                         down ? STATE_ON : STATE_OFF);
    }
}

// --- Drawing

static struct mark box_mark(struct box box, uint32_t track, const struct motion *motion)
{
    const struct vector size = motion_size(motion);
    return (struct mark){MARK_BOX, MARKS_MOTION, .from = {box.left / size.x, box.top / size.y},
                         .to = {box.right / size.x, box.bottom / size.y}, .track = track};
}

static void draw_targets(const struct tracks *tracks, const struct report *report,
                         struct marks *marks)
{
    const struct tracker *tracker = &tracks->movers.tracker;
    for (int t = 0; t < tracker->count; t++) {
        const struct track *track = &tracker->tracks[t];
        if (track->trial.mover && track->seen == tracker->time) {
            marks_add(marks, box_mark(track->target.box, track->target.id, report->motion));
        }
    }
    for (int t = 0; t < tracks->detected.count; t++) {
        const struct detected_track *track = &tracks->detected.items[t];
        const struct box box = detected_box_at(track, report->time);
        if (track->target.standing == TARGET_COUNTED && box_area(box) > 0) {
            marks_add_text(marks, box_mark(box, track->target.id, report->motion), "%s",
                           tracks->resources->labels.items[detected_label(track)]);
        }
    }
}

static struct mark_point line_end(struct vertex vertex)
{
    return (struct mark_point){(float)vertex.items[0], (float)vertex.items[1]};
}

static void draw(const void *state, const struct report *report, struct marks *marks)
{
    const struct tracks *tracks = state;
    if (report->motion) {
        draw_targets(tracks, report, marks);
    }
    for (int i = 0; i < tracks->lines->count; i++) {
        const struct line_settings *line = &tracks->lines->items[i];
        const struct mark mark = {MARK_TRIPWIRE, MARKS_LINES, .from = line_end(line->from),
                                  .to = line_end(line->to), .subject = line->name};
        marks_add_text(marks, mark, "%s %s", line->name, line->in_name[0] ? line->in_name : "in");
    }
}

// --- From one configuration or input to the next

static void interrupt(void *state)
{
    struct tracks *tracks = state;
    tracks->latch = LATCH_UNKNOWN;
    tracks->pace.frames = 0;
    movers_clear(&tracks->movers);
    tracks->detected.count = 0;
    tracks->passages.count = 0;
    tracks->zones.stays.count = 0;
}

// If the metric has not kept its background, the tracks end while it learns, and the state holds.
// The detector starts again, so its tracks end too.
static void inherit(void *state, const void *previous_state)
{
    struct tracks *tracks = state;
    const struct tracks *previous = previous_state;
    tracks->latch = previous->latch;
    tracks->misplaced = previous->misplaced;
    tracks->pace = previous->pace;
    tracks->movers = previous->movers;
    tracks->passages = previous->passages;
    movers_change_lines(&tracks->movers, previous->lines, tracks->lines);
    passages_change_lines(&tracks->passages, previous->lines, tracks->lines);
    zone_motion_inherit(&tracks->zones, &previous->zones);
}

static bool leaves_out_zones(const struct schema *schema)
{
    for (int zone = 0; zone < schema->zone_count; zone++) {
        if (schema->zones[zone].ignores_motion) {
            return true;
        }
    }
    return false;
}

static void *open_tracks(const struct analyzer_context *context)
{
    const struct tracks_settings *settings = context->settings;
    const struct schema *schema = context->schema;
    struct tracks *tracks = arena_alloc(context->arena, sizeof *tracks);
    if (tracks && leaves_out_zones(schema)) {
        tracks->watched = arena_alloc(context->arena, sizeof *tracks->watched);
    }
    if (!tracks || context->arena->failed) {
        return NULL;
    }
    tracks->settings = context->products.tracks;
    tracks->lines = &settings->lines;
    tracks->output = context->output;
    tracks->resources = context->resources;
    tracks->state = context->first_value;
    tracks->moved = schema_find_state(schema, "moved");
    tracks->dark = schema_find_state(schema, "dark");
    tracks->covered = schema_find_state(schema, "covered");
    tracks->detector_down = schema_index(schema, &detector_down_field, WHOLE_FRAME, NULL);
    tracks->counting = (struct counting){&settings->lines, &settings->kinds, context->output,
                                         .resets_daily = context->store != NULL};
    counting_open(&tracks->counting);
    zone_motion_open(&tracks->zones, context->output);
    interrupt(tracks);
    return tracks;
}

const struct analyzer tracks_analyzer = {
    .options = {OPTION_TABLE(options)},
    .enabled = tracks_enabled,
    .needs = NEEDS_TRACKS | NEEDS_EVERY_FRAME,
    ANALYZER_FIELDS("states", state_fields),
    .describe = tracks_describe,
    .place_files = tracks_place_files,
    .learner = &kind_learner,
    .warn = tracks_warn,
    .load = tracks_load,
    .unload = tracks_unload,
    .open = open_tracks,
    .analyze = analyze,
    .draw = draw,
    .interrupt = interrupt,
    .inherit = inherit,
};
