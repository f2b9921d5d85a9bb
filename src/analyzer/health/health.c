#include "analyzer/health/health.h"

#include "analyzer/health/monitor.h"
#include "analyzer/latch.h"
#include "base/log.h"

#include <math.h>

// A threshold, and where a fault that is already seen lets go.
struct limit {
    float raise, release;
};

static const struct limit DARK_HIGHLIGHT = {28, 32}, WHITE_SHADOW = {230, 225}; // grey levels
static const struct limit DARK_LIT_SHARE = {0.005F, 0.01F}, WHITE_SHARE = {0.9F, 0.85F}; // of cells
static const struct limit COVERED_SIMILARITY = {0.42F, 0.48F};
static const struct limit MOVED_SHIFT = {0.018F, 0.014F}; // of the shorter side

// Grey levels of cells.
enum { LIT_LEVEL = 24, LIT_GROUND = 40, DIM_LEVEL = 80, WHITE_GROUND = 200, WHITE_LEVEL = 245 };

// In seconds. Some cameras repeat frames to keep up their rate.
static const double LONGEST_REPEAT = 1;

const struct field fault_fields[FAULT_COUNT] = {
    {STATE_FIELD("covered"), .fault = true},     {STATE_FIELD("dark"), .fault = true},
    {STATE_FIELD("overexposed"), .fault = true}, {STATE_FIELD("blurred"), .fault = true},
    {STATE_FIELD("frozen"), .fault = true},      {STATE_FIELD("moved"), .fault = true},
};

// One cause raises one state: each fault is unknown while any of these is on.
#define UNLIT (1U << FAULT_DARK | 1U << FAULT_OVEREXPOSED)
static const unsigned hidden_by[FAULT_COUNT] = {
    [FAULT_COVERED] = UNLIT,
    [FAULT_FROZEN] = UNLIT | 1U << FAULT_COVERED,
    [FAULT_MOVED] = UNLIT | 1U << FAULT_COVERED,
    [FAULT_BLURRED] = UNLIT | 1U << FAULT_COVERED | 1U << FAULT_MOVED,
};

// What a reload hands on.
struct history {
    struct latch latches[FAULT_COUNT];
    struct scene previous; // its width is 0 if there is none
    double changed;        // when a frame last differed from the one before
    bool has_changed;
    double change;
    bool warned_of_move;
};

struct health {
    struct latch_delays delays;
    int first_value, first_state; // indexes into a report's values
    struct history history;
    struct monitor monitor;
};

static float level_for(const struct health *health, enum fault fault, struct limit limit)
{
    return health->history.latches[fault].reading == STATE_ON ? limit.release : limit.raise;
}

static enum state state_of(bool on)
{
    return on ? STATE_ON : STATE_OFF;
}

static bool has_lit_ground(const struct scene *scene)
{
    return scene_share_above(scene, LIT_GROUND) > 0.5F;
}

static bool has_white_ground(const struct scene *scene)
{
    return scene_share_above(scene, WHITE_GROUND) > 0.5F;
}

// A few bright points are the scene itself on a black ground, but only lamps in one that was lit.
static bool is_dark(const struct health *health, const struct scene *scene)
{
    if ((float)scene->highlight < level_for(health, FAULT_DARK, DARK_HIGHLIGHT)) {
        return true;
    }
    const struct scene *anchor = monitor_anchor(&health->monitor, scene);
    return anchor &&
           scene_share_above(scene, LIT_LEVEL) < level_for(health, FAULT_DARK, DARK_LIT_SHARE) &&
           has_lit_ground(anchor);
}

// Likewise for dark things on a white ground. A glare leaves more of them than night leaves lamps:
// it has washed the picture out once even what was dim is white.
static bool is_overexposed(const struct health *health, const struct scene *scene)
{
    if ((float)scene->shadow > level_for(health, FAULT_OVEREXPOSED, WHITE_SHADOW)) {
        return true;
    }
    const struct scene *anchor = monitor_anchor(&health->monitor, scene);
    const float white = scene_share_above(scene, WHITE_LEVEL);
    if (!anchor || white < 0.6F || has_white_ground(anchor)) {
        return false;
    }
    return white > level_for(health, FAULT_OVEREXPOSED, WHITE_SHARE) ||
           white > scene_share_above(anchor, DIM_LEVEL) + 0.01F;
}

static enum state read_frozen(struct history *history, const struct scene *scene, double time)
{
    const struct scene *previous = &history->previous;
    const bool follows = scene_same_size(previous, scene);
    history->change = follows ? scene_difference(scene, previous) / 255.0 : NAN;
    if (history->change != 0) {
        history->changed = time;
        history->has_changed = follows;
    }
    history->previous = *scene;
    if (has_lasted(history->changed, time, LONGEST_REPEAT)) {
        return STATE_ON;
    }
    return history->has_changed ? STATE_OFF : STATE_UNKNOWN;
}

// A crisp scene loses half its fine detail to a shake of half a pixel. A soft one has little to
// lose, even to a real blur.
static struct limit focus_limit(double sharpness)
{
    const float raise = (float)(0.33 + 0.55 / fmax(sharpness, 1.5));
    return (struct limit){raise, raise + 0.07F};
}

// A reference that is lost in black or in white was not covered. The light is at fault, unless the
// ground was like that all along and only the things on it have changed.
static bool read_clipping(const struct scene *anchor, const struct scene *scene,
                          enum state readings[FAULT_COUNT])
{
    const bool black = scene_share_above(scene, LIT_LEVEL) < 0.05F;
    const float white = scene_share_above(scene, WHITE_LEVEL);
    readings[FAULT_DARK] = state_of(black && has_lit_ground(anchor));
    readings[FAULT_OVEREXPOSED] =
        state_of(white > fmaxf(0.7F, scene_share_above(anchor, WHITE_LEVEL) + 0.2F));
    return black || white > 0.7F;
}

static void read_comparison(const struct health *health, const struct scene *scene,
                            enum state readings[FAULT_COUNT])
{
    const struct comparison *comparison = &health->monitor.comparison;
    if (isnan(comparison->similarity)) {
        return;
    }
    const bool gone = comparison->similarity < level_for(health, FAULT_COVERED, COVERED_SIMILARITY);
    if (gone && read_clipping(&health->monitor.reference.anchor, scene, readings)) {
        return;
    }
    readings[FAULT_COVERED] = state_of(gone && !comparison->elsewhere);
    if (comparison->elsewhere) {
        readings[FAULT_MOVED] = STATE_ON;
    } else if (!isnan(comparison->shift)) {
        const float shorter_side =
            SCENE_ROWS * fminf(1, (float)scene->width / (float)scene->height);
        readings[FAULT_MOVED] = state_of(comparison->shift / shorter_side >
                                         level_for(health, FAULT_MOVED, MOVED_SHIFT));
    }
    if (!isnan(comparison->focus)) {
        readings[FAULT_BLURRED] = state_of(
            comparison->focus <
            level_for(health, FAULT_BLURRED, focus_limit(health->monitor.compare_state.sharpness)));
    }
}

static void hide(enum state states[FAULT_COUNT])
{
    unsigned on = 0;
    for (int i = 0; i < FAULT_COUNT; i++) {
        on |= (unsigned)(states[i] == STATE_ON) << i;
    }
    for (int i = 0; i < FAULT_COUNT; i++) {
        states[i] = hidden_by[i] & on ? STATE_UNKNOWN : states[i];
    }
}

static void judge_scene(struct health *health, const struct report *report)
{
    const struct scene *scene = report->scene;
    enum state readings[FAULT_COUNT] = {
        [FAULT_COVERED] = STATE_UNKNOWN,
        [FAULT_DARK] = state_of(is_dark(health, scene)),
        [FAULT_OVEREXPOSED] = state_of(is_overexposed(health, scene)),
        [FAULT_BLURRED] = STATE_UNKNOWN,
        [FAULT_FROZEN] = read_frozen(&health->history, scene, report->time),
        [FAULT_MOVED] = STATE_UNKNOWN,
    };
    if (readings[FAULT_DARK] == STATE_ON || readings[FAULT_OVEREXPOSED] == STATE_ON) {
        monitor_pause(&health->monitor);
    } else {
        monitor_feed(&health->monitor, report);
        read_comparison(health, scene, readings);
    }
    hide(readings);
    for (int i = 0; i < FAULT_COUNT; i++) {
        struct latch_delays delays = health->delays;
        if (i == FAULT_FROZEN) {
            delays.on -= LONGEST_REPEAT; // which has passed already
        }
        latch_feed(&health->history.latches[i], readings[i], report->time, &delays);
    }
}

static void publish(const struct health *health, struct report *report,
                    enum state states[FAULT_COUNT])
{
    const struct comparison *comparison = &health->monitor.comparison;
    double *values = report->values + health->first_value;
    values[HEALTH_CHANGE] = health->history.change;
    values[HEALTH_SHIFT] = comparison->shift * (double)report->height / SCENE_ROWS;
    values[HEALTH_SIMILARITY] = comparison->similarity;
    values[HEALTH_FOCUS] = comparison->focus;
    values[HEALTH_MATCHED] = health->monitor.matched;
    for (int i = 0; i < FAULT_COUNT; i++) {
        states[i] = health->history.latches[i].state;
    }
    hide(states);
    for (int i = 0; i < FAULT_COUNT; i++) {
        report_set_state(report, health->first_state + i, states[i]);
    }
}

static void analyze(void *state, struct report *report, enum visibility *visibility)
{
    struct health *health = state;
    if (report->scene && report->fresh[health->first_value]) {
        judge_scene(health, report);
    }
    monitor_seek_landmarks(&health->monitor, report);
    enum state states[FAULT_COUNT];
    publish(health, report, states);

    const bool moved = states[FAULT_MOVED] == STATE_ON;
    if (moved && !health->history.warned_of_move) {
        log_warning("the camera has moved; if it is meant to stay so, run `camstat relearn`");
    }
    health->history.warned_of_move = moved;

    const struct latch *latches = health->history.latches;
    if (states[FAULT_DARK] == STATE_ON || states[FAULT_COVERED] == STATE_ON) {
        *visibility = VISIBILITY_LOST;
    } else if (latches[FAULT_DARK].reading == STATE_ON ||
               latches[FAULT_COVERED].reading == STATE_ON || health->monitor.outdated) {
        *visibility = VISIBILITY_DOUBTFUL;
    }
}

static void interrupt(void *state)
{
    struct health *health = state;
    health->history = (struct history){.change = NAN};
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

static size_t state_size(const struct analyzer_settings *settings)
{
    return settings->health ? sizeof(struct health) : 0;
}

static bool describe(const struct analyzer_settings *settings, struct schema *schema,
                     struct option_problem *problem)
{
    (void)settings, (void)problem;
    for (int i = 0; i < FAULT_COUNT; i++) {
        schema_add(schema, WHOLE_FRAME, "states", &fault_fields[i], 0);
    }
    return true;
}

static bool open_health(void *state, const struct analyzer_settings *settings,
                        const struct schema *schema, struct store *store)
{
    struct health *health = state;
    const struct health_timing *timing = settings->health;
    health->delays = (struct latch_delays){timing->on_delay, timing->off_delay, timing->on_delay};
    health->first_value = schema_find(schema, "health.sharpness") - HEALTH_SHARPNESS;
    health->first_state = schema_find(schema, "states.covered") - FAULT_COVERED;
    interrupt(health);
    return monitor_open(&health->monitor, timing->learn, store);
}

const struct analyzer health_analyzer = {
    .size = state_size,
    .describe = describe,
    .open = open_health,
    .analyze = analyze,
    .interrupt = interrupt,
    .inherit = inherit,
    .relearn = relearn,
};
