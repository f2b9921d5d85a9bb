#include "analyzer/health/health.h"

#include "analyzer/health/monitor.h"
#include "base/log.h"
#include "metric/health/health.h"

#include <math.h>
#include <stdlib.h>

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

const char *const fault_names[FAULT_COUNT] = {"covered", "dark",   "overexposed",
                                              "blurred", "frozen", "moved"};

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
    int first_value; // the index of the health metric's in a report
    struct history history;
    struct monitor monitor;
};

struct health *health_open(const struct health_settings *settings, const struct schema *schema,
                           const char *state_folder)
{
    struct health *health = calloc(1, sizeof *health);
    if (health) {
        health->delays = (struct latch_delays){
            .on = settings->on_delay, .off = settings->off_delay, .unknown = settings->on_delay};
        health->first_value = schema_find(schema, "health.sharpness") - HEALTH_SHARPNESS;
        monitor_open(&health->monitor, settings->learn, state_folder);
        health_interrupt(health);
    }
    return health;
}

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

static void publish(const struct health *health, struct report *report)
{
    const struct comparison *comparison = &health->monitor.comparison;
    double *values = report->values + health->first_value;
    values[HEALTH_CHANGE] = health->history.change;
    values[HEALTH_SHIFT] = comparison->shift * (double)report->height / SCENE_ROWS;
    values[HEALTH_SIMILARITY] = comparison->similarity;
    values[HEALTH_FOCUS] = comparison->focus;
    values[HEALTH_MATCHED] = health->monitor.matched;
    for (int i = 0; i < FAULT_COUNT; i++) {
        report->states[i] = health->history.latches[i].state;
    }
    hide(report->states);
}

enum sight health_judge(struct health *health, struct report *report)
{
    if (report->scene && report->fresh[health->first_value]) {
        judge_scene(health, report);
    }
    monitor_seek_landmarks(&health->monitor, report);
    publish(health, report);

    const bool moved = report->states[FAULT_MOVED] == STATE_ON;
    if (moved && !health->history.warned_of_move) {
        log_warning("the camera has moved; if it is meant to stay so, run `camstat relearn`");
    }
    health->history.warned_of_move = moved;

    if (report->states[FAULT_DARK] == STATE_ON || report->states[FAULT_COVERED] == STATE_ON) {
        return SIGHT_LOST;
    }
    const struct latch *latches = health->history.latches;
    const bool doubtful = latches[FAULT_DARK].reading == STATE_ON ||
                          latches[FAULT_COVERED].reading == STATE_ON || health->monitor.outdated;
    return doubtful ? SIGHT_DOUBTFUL : SIGHT_CLEAR;
}

void health_interrupt(struct health *health)
{
    health->history = (struct history){.change = NAN};
    for (int i = 0; i < FAULT_COUNT; i++) {
        health->history.latches[i] = LATCH_UNKNOWN;
    }
    monitor_pause(&health->monitor);
}

void health_relearn(struct health *health)
{
    struct latch *latches = health->history.latches;
    latches[FAULT_COVERED] = latches[FAULT_BLURRED] = latches[FAULT_MOVED] = LATCH_UNKNOWN;
    monitor_relearn(&health->monitor);
}

void health_inherit(struct health *health, const struct health *previous)
{
    health->history = previous->history;
    monitor_inherit(&health->monitor, &previous->monitor);
}
