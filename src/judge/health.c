#include "judge/health.h"

#include "metric/health.h"
#include "model/scene.h"

#include <stdlib.h>
#include <string.h>

enum { DARK_LEVEL = 28, WHITE_LEVEL = 232 };

const char *const fault_names[FAULT_COUNT] = {"dark",   "overexposed", "covered",
                                              "frozen", "moved",       "blurred"};

struct health {
    struct latch_delays delays;
    struct latch latches[FAULT_COUNT];
};

struct health *health_open(const struct health_settings *settings, const struct schema *schema,
                           const char *state_folder)
{
    (void)schema;
    (void)state_folder;
    struct health *health = calloc(1, sizeof *health);
    if (health) {
        health->delays = (struct latch_delays){settings->on_delay, settings->off_delay, 0};
        health_interrupt(health);
    }
    return health;
}

enum sight health_judge(struct health *health, struct report *report)
{
    const struct scene *scene = report->scene;
    struct latch *dark = &health->latches[FAULT_DARK];
    if (scene) {
        latch_feed(dark, scene->highlight < DARK_LEVEL, report->time, &health->delays);
        latch_feed(&health->latches[FAULT_OVEREXPOSED], scene->shadow > WHITE_LEVEL, report->time,
                   &health->delays);
    }
    for (int i = 0; i < FAULT_COUNT; i++) {
        report->states[i] = health->latches[i].state;
    }
    if (dark->state == STATE_ON) {
        return SIGHT_LOST;
    }
    return dark->reading == STATE_ON ? SIGHT_DOUBTFUL : SIGHT_CLEAR;
}

void health_interrupt(struct health *health)
{
    for (int i = 0; i < FAULT_COUNT; i++) {
        health->latches[i] = LATCH_UNKNOWN;
    }
}

void health_relearn(struct health *health)
{
    health_interrupt(health);
}

void health_inherit(struct health *health, const struct health *previous)
{
    memcpy(health->latches, previous->latches, sizeof health->latches);
}
