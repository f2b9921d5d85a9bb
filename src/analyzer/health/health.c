#include "analyzer/health/health.h"

#include "analyzer/health/freeze.h"
#include "analyzer/health/monitor.h"
#include "analyzer/latch.h"
#include "base/log.h"

#include <math.h>

const struct field fault_fields[FAULT_COUNT] = {
    [FAULT_COVERED] = {STATE_FIELD("covered"), .fault = true, .device_class = "tamper"},
    [FAULT_DARK] = {STATE_FIELD("dark"), .fault = true, .device_class = "problem"},
    [FAULT_OVEREXPOSED] = {STATE_FIELD("overexposed"), .fault = true, .device_class = "problem"},
    [FAULT_BLURRED] = {STATE_FIELD("blurred"), .fault = true, .device_class = "problem"},
    [FAULT_FROZEN] = {STATE_FIELD("frozen"), .fault = true, .device_class = "problem"},
    [FAULT_MOVED] = {STATE_FIELD("moved"), .fault = true, .device_class = "tamper"},
};

// So that one cause turns on only one state, each fault is reported as unknown while any of the
// faults in its entry of `hidden_by` is on.
#define NO_PICTURE (1U << FAULT_DARK | 1U << FAULT_OVEREXPOSED)
static const unsigned hidden_by[FAULT_COUNT] = {
    [FAULT_COVERED] = NO_PICTURE,
    [FAULT_FROZEN] = NO_PICTURE | 1U << FAULT_COVERED,
    [FAULT_MOVED] = NO_PICTURE | 1U << FAULT_COVERED,
    [FAULT_BLURRED] = NO_PICTURE | 1U << FAULT_COVERED | 1U << FAULT_MOVED,
};

// What each fault means, as the reason why something else is unknown.
static const char *const fault_reasons[FAULT_COUNT] = {
    [FAULT_COVERED] = "the lens is covered",
    [FAULT_DARK] = "it is too dark",
    [FAULT_OVEREXPOSED] = "the picture is overexposed",
    [FAULT_BLURRED] = "the picture is out of focus",
    [FAULT_FROZEN] = "the picture is frozen",
    [FAULT_MOVED] = "the camera has moved",
};

// The state that is carried over a reload.
struct history {
    struct latch latches[FAULT_COUNT];
    struct latch dim; // not reported, but rules that need light are unreliable while it is on
    struct freeze freeze;
    struct scene previous; // its width is 0 if there is none
    double change;
    double started;
    bool settling;
    bool warned_of_move;
};

struct health {
    const struct analyzer_output *output;
    struct latch_delays delays;
    int first_value, first_state; // indexes into a report's values
    struct history history;
    struct monitor monitor;
};

static enum state state_of(bool on)
{
    return on ? STATE_ON : STATE_OFF;
}

static bool reads_on(const struct latch *latch)
{
    return latch->reading == STATE_ON;
}

static void read_evidence(const struct monitor *monitor, enum state readings[FAULT_COUNT])
{
    const struct health_evidence *evidence = &monitor->evidence;
    if (isnan(evidence->similarity)) {
        return;
    }
    const enum obstruction obstruction =
        monitor->cut_short ? OBSTRUCTION_COVER : evidence->obstruction;
    readings[FAULT_COVERED] = state_of(obstruction == OBSTRUCTION_COVER);
    readings[FAULT_DARK] = state_of(obstruction == OBSTRUCTION_DARKNESS);
    readings[FAULT_OVEREXPOSED] = state_of(obstruction == OBSTRUCTION_GLARE);
    if (evidence->moved || obstruction == OBSTRUCTION_OTHER_VIEW) {
        readings[FAULT_MOVED] = STATE_ON;
    } else if (evidence->placed) {
        readings[FAULT_MOVED] = STATE_OFF;
    }
    if (!isnan(evidence->focus)) {
        readings[FAULT_BLURRED] = state_of(evidence->blurred);
    }
}

static void hide(enum state states[FAULT_COUNT])
{
    unsigned on = 0;
    for (int i = 0; i < FAULT_COUNT; i++) {
        on |= (unsigned)(states[i] == STATE_ON) << i;
    }
    for (int i = 0; i < FAULT_COUNT; i++) {
        if (hidden_by[i] & on) {
            states[i] = STATE_UNKNOWN;
        }
    }
}

static void judge_scene(struct health *health, const struct scene *scene, double time)
{
    struct history *history = &health->history;
    struct latch *latches = history->latches;
    const bool follows = scene_same_size(&history->previous, scene);
    history->change = follows ? scene_difference(scene, &history->previous) / 255.0 : NAN;
    if (!follows) {
        history->started = time;
    }
    history->settling = !has_lasted(history->started, time, SETTLING_TIME) &&
                        light_is_settling(scene, follows ? &history->previous : NULL);
    history->previous = *scene;

    struct monitor *monitor = &health->monitor;
    monitor_take(monitor, scene);
    const struct light *light = &monitor->light;
    const struct light *usual = monitor_usual_light(monitor);
    enum state readings[FAULT_COUNT] = {
        [FAULT_COVERED] = STATE_UNKNOWN,
        [FAULT_DARK] = state_of(light_is_dark(light, usual, reads_on(&latches[FAULT_DARK]))),
        [FAULT_OVEREXPOSED] =
            state_of(light_is_overexposed(light, usual, reads_on(&latches[FAULT_OVEREXPOSED]))),
        [FAULT_BLURRED] = STATE_UNKNOWN,
        [FAULT_FROZEN] = freeze_feed(&history->freeze, scene, time),
        [FAULT_MOVED] = STATE_UNKNOWN,
    };
    latch_feed(&history->dim, state_of(light_is_dim(light, usual, reads_on(&history->dim))), time,
               &(struct latch_delays){.on = health->delays.on});
    if (readings[FAULT_DARK] == STATE_ON || readings[FAULT_OVEREXPOSED] == STATE_ON) {
        monitor_pause(monitor);
    } else {
        monitor_watch(monitor, time, readings[FAULT_FROZEN] != STATE_ON);
        read_evidence(monitor, readings);
    }
    hide(readings);
    for (int i = 0; i < FAULT_COUNT; i++) {
        struct latch_delays delays = health->delays;
        if (i == FAULT_FROZEN) {
            delays.on -= FREEZE_LEAST_TIMEOUT; // freeze_feed() has already waited this long
        }
        latch_feed(&latches[i], readings[i], time, &delays);
    }
}

// The reason for the first fault in the bit set `faults` that is on or waiting out its delay. NULL
// if there is none.
static const char *first_fault_reason(const struct health *health, unsigned faults)
{
    for (int i = 0; i < FAULT_COUNT; i++) {
        const struct latch *latch = &health->history.latches[i];
        if ((faults & 1U << i) && (latch->state == STATE_ON || reads_on(latch))) {
            return fault_reasons[i];
        }
    }
    return NULL;
}

static const char *explain_fault(const struct health *health, int fault)
{
    const char *hidden = first_fault_reason(health, hidden_by[fault]);
    if (hidden) {
        return hidden;
    }
    if (reads_on(&health->history.latches[fault])) {
        return "the fault has not lasted long enough to be sure";
    }
    if (isnan(health->monitor.evidence.similarity)) {
        return "the scene is still being learned";
    }
    if (fault == FAULT_BLURRED) {
        return "the picture has too little detail to judge its focus";
    }
    return "the picture cannot be compared with the learned scene";
}

static void publish(const struct health *health, struct report *report,
                    enum state states[FAULT_COUNT])
{
    const struct health_evidence *evidence = &health->monitor.evidence;
    const float reach = pose_reach(evidence->pose, health->monitor.seen.view.aspect);
    double *values = report->values + health->first_value;
    values[HEALTH_CHANGE] = health->history.change;
    values[HEALTH_SHIFT] = evidence->placed ? reach * (double)report->height / SCENE_ROWS : NAN;
    values[HEALTH_SIMILARITY] = evidence->similarity;
    values[HEALTH_FOCUS] = evidence->focus;
    values[HEALTH_MATCHED] = health->monitor.matched;
    for (int i = 0; i < FAULT_COUNT; i++) {
        states[i] = health->history.latches[i].state;
    }
    hide(states);
    for (int i = 0; i < FAULT_COUNT; i++) {
        output_set_state(health->output, report, health->first_state + i, states[i]);
        if (states[i] == STATE_UNKNOWN) {
            report_explain(report, health->first_state + i, explain_fault(health, i));
        }
    }
}

static struct view_status find_view_status(const struct health *health,
                                           const enum state states[FAULT_COUNT])
{
    enum { MOST_TURN = 3 }; // in cells, at the picture's corners
    const struct latch *latches = health->history.latches;
    struct view_status view = {
        .blocked = states[FAULT_DARK] == STATE_ON || reads_on(&latches[FAULT_DARK]) ||
                   states[FAULT_COVERED] == STATE_ON || reads_on(&latches[FAULT_COVERED]),
        .misaligned = states[FAULT_MOVED] == STATE_ON,
        .shift = {NAN, NAN},
    };
    if (health->monitor.evidence.placed) {
        struct pose pose = health->monitor.evidence.pose;
        const float aspect = health->monitor.seen.view.aspect;
        view.shift[0] = pose.x / (SCENE_COLUMNS * aspect);
        view.shift[1] = pose.y / SCENE_ROWS;
        pose.x = pose.y = 0;
        view.misaligned &= pose_reach(pose, aspect) > MOST_TURN;
    }
    return view;
}

static enum visibility find_visibility(const struct health *health,
                                       const enum state states[FAULT_COUNT])
{
    const struct history *history = &health->history;
    if (states[FAULT_DARK] == STATE_ON || states[FAULT_COVERED] == STATE_ON ||
        history->dim.state == STATE_ON) {
        return VISIBILITY_LOST;
    }
    const bool doubtful = reads_on(&history->latches[FAULT_DARK]) ||
                          reads_on(&history->latches[FAULT_COVERED]) || reads_on(&history->dim) ||
                          history->settling || health->monitor.outdated;
    return doubtful ? VISIBILITY_DOUBTFUL : VISIBILITY_CLEAR;
}

static const char *explain_view(const struct health *health, const struct view_status *view)
{
    const struct history *history = &health->history;
    if (view->blocked) {
        const char *darkness = first_fault_reason(health, 1U << FAULT_DARK);
        return darkness ? darkness : fault_reasons[FAULT_COVERED];
    }
    if (history->dim.state == STATE_ON || reads_on(&history->dim)) {
        return "the light is too dim";
    }
    if (history->latches[FAULT_MOVED].state == STATE_ON) {
        return fault_reasons[FAULT_MOVED];
    }
    if (view->visibility != VISIBILITY_CLEAR) {
        return "the picture has not settled yet";
    }
    return NULL;
}

static void analyze(void *state, struct report *report)
{
    struct health *health = state;
    if (report->scene && report->fresh[health->first_value]) {
        judge_scene(health, report->scene, report->time);
    }
    monitor_seek_landmarks(&health->monitor, report);
    enum state states[FAULT_COUNT];
    publish(health, report, states);

    const bool moved = states[FAULT_MOVED] == STATE_ON;
    if (moved && !health->history.warned_of_move) {
        log_warning("the camera has moved; if you moved it on purpose, run `camstat relearn`");
    }
    health->history.warned_of_move = moved;

    report->view = find_view_status(health, states);
    report->view.visibility = find_visibility(health, states);
    report->view.reason = explain_view(health, &report->view);
}

static void interrupt(void *state)
{
    struct health *health = state;
    // Kept, because the stream is likely to resume with the same encoder.
    const double timeout = health->history.freeze.timeout;
    health->history =
        (struct history){.dim = LATCH_UNKNOWN, .freeze.timeout = timeout, .change = NAN};
    for (int i = 0; i < FAULT_COUNT; i++) {
        health->history.latches[i] = LATCH_UNKNOWN;
    }
    monitor_pause(&health->monitor);
}

static void relearn(void *state)
{
    struct health *health = state;
    struct latch *latches = health->history.latches;
    latches[FAULT_COVERED] = latches[FAULT_BLURRED] = latches[FAULT_MOVED] = LATCH_UNKNOWN;
    monitor_relearn(&health->monitor);
}

static void inherit(void *state, const void *previous_state)
{
    struct health *health = state;
    const struct health *previous = previous_state;
    health->history = previous->history;
    monitor_inherit(&health->monitor, &previous->monitor);
}

// Health has no keys of its own. It is on when the metric that makes the scene is enabled.
static bool enabled(const void *settings, const struct product_settings *products)
{
    (void)settings;
    return products->scene != NULL;
}

static void *open_health(const struct analyzer_context *context)
{
    const struct health_timing *timing = context->products.scene;
    struct health *health = arena_alloc(context->arena, sizeof *health);
    if (!health) {
        return NULL;
    }
    health->output = context->output;
    health->delays = (struct latch_delays){timing->on_delay, timing->off_delay, timing->on_delay};
    health->first_value = schema_find(context->schema, "health.sharpness") - HEALTH_SHARPNESS;
    health->first_state = context->first_value;
    interrupt(health);
    if (!monitor_open(&health->monitor, timing->learn, context->store)) {
        return NULL;
    }
    return health;
}

const struct analyzer health_analyzer = {
    .enabled = enabled,
    .needs = NEEDS_SCENE,
    ANALYZER_FIELDS("states", fault_fields),
    .open = open_health,
    .analyze = analyze,
    .interrupt = interrupt,
    .inherit = inherit,
    .relearn = relearn,
};
