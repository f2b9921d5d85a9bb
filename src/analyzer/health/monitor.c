#include "analyzer/health/monitor.h"

#include "analyzer/latch.h"
#include "base/log.h"

#include <math.h>
#include <string.h>

// In seconds. The file is for flash that must last for years.
static const double LOOK_EVERY = 0.5, FOLLOW_EVERY = 5, SAVE_EVERY = 6 * 3600;
enum { MAX_SPARE_LOOKS = 4 };

// A jump is a change of some grey levels, plus a share of the picture's contrast.
static const float LEAST_JUMP = 2, JUMP_SHARE = 0.3F;

static const struct comparison NO_COMPARISON = {.similarity = NAN, .shift = NAN, .focus = NAN};

void lookout_pause(struct lookout *lookout)
{
    lookout->comparison = NO_COMPARISON;
    lookout->matched = NAN;
    lookout->outdated = false;
    lookout->learner.count = 0;
    lookout->frames = 0;
    lookout->spare_looks = MAX_SPARE_LOOKS;
    lookout->looked = lookout->landmarks_sought = -INFINITY;
}

void lookout_open(struct lookout *lookout, double learn, const char *folder)
{
    lookout->learn = learn;
    lookout->followed = -INFINITY;
    lookout->saved = NAN;
    lookout->has_reference = reference_load(&lookout->file, folder, &lookout->reference);
    if (lookout->has_reference) {
        comparer_start(&lookout->comparer, &lookout->reference);
    }
    lookout_pause(lookout);
}

void lookout_relearn(struct lookout *lookout)
{
    reference_remove(&lookout->file);
    lookout->has_reference = false;
    lookout_pause(lookout);
}

void lookout_inherit(struct lookout *lookout, const struct lookout *previous)
{
    // Another name is another state folder, with a reference of its own or none yet.
    if (strcmp(lookout->file.path, previous->file.path) == 0) {
        const double learn = lookout->learn;
        *lookout = *previous;
        lookout->comparer.reference = &lookout->reference;
        lookout->learn = learn;
        if (learn != previous->learn) {
            lookout->learner.count = 0;
        }
    }
}

const struct scene *lookout_anchor(const struct lookout *lookout, const struct scene *scene)
{
    const struct scene *anchor = &lookout->reference.anchor;
    const int across = anchor->width * scene->height, down = anchor->height * scene->width;
    return lookout->has_reference && fabs((double)across / down - 1) < 0.02 ? anchor : NULL;
}

static void save(struct lookout *lookout, double time)
{
    reference_save(&lookout->file, &lookout->reference);
    lookout->saved = time;
}

static void learn(struct lookout *lookout, double time)
{
    struct scene learned;
    if (!learner_feed(&lookout->learner, &lookout->seen, time, lookout->learn, &learned)) {
        return;
    }
    lookout->reference = (struct reference){.anchor = learned, .recent = learned};
    lookout->has_reference = true;
    comparer_start(&lookout->comparer, &lookout->reference);
    save(lookout, time);
    if (lookout->file.path[0]) {
        log_info("learned the scene at %d x %d", learned.width, learned.height);
    }
}

// Halfway from the last value, to steady a verdict against noise and shake.
static float smoothed(float last, float value)
{
    return isnan(last) ? value : (last + value) / 2;
}

static void compare(struct lookout *lookout, double time, bool jumped)
{
    const struct comparison last = lookout->comparison;
    struct comparison *now = &lookout->comparison;
    *now = comparer_compare(&lookout->comparer, &lookout->seen, time, jumped);
    now->focus = smoothed(last.focus, now->focus);

    if (now->anchored && has_lasted(lookout->followed, time, FOLLOW_EVERY)) {
        reference_follow(&lookout->reference, &lookout->seen);
        comparer_start(&lookout->comparer, &lookout->reference);
        lookout->followed = time;
    }
    if (isnan(lookout->saved)) {
        lookout->saved = time;
    } else if (has_lasted(lookout->saved, time, SAVE_EVERY)) {
        save(lookout, time);
    }
}

static void look(struct lookout *lookout, double time, bool jumped)
{
    const struct scene *scene = &lookout->seen;
    if (!lookout_anchor(lookout, scene)) {
        learn(lookout, time);
    }
    const struct scene *anchor = lookout_anchor(lookout, scene);
    if (!anchor) {
        return;
    }
    compare(lookout, time, jumped);
    // At another size the layout is still good, and guards the learning of the fine detail.
    if (!scene_same_size(anchor, scene)) {
        if (lookout->comparison.similarity > 0.5F && lookout->comparison.shift < 0.5F) {
            learn(lookout, time);
        } else {
            lookout->learner.count = 0;
        }
    }
}

// Noise in the detail averages out over the frames between two looks.
static void add_detail(struct lookout *lookout, const struct scene *scene)
{
    const float weight = 1.0F / (float)++lookout->frames;
    for (int i = 0; i < SCENE_TILES; i++) {
        lookout->detail[i] = (1 - weight) * lookout->detail[i] + weight * scene->detail[i];
    }
}

static bool may_look(struct lookout *lookout, double time, bool jumped)
{
    if (has_lasted(lookout->looked, time, LOOK_EVERY)) {
        lookout->looked = time;
        lookout->spare_looks = MIN(lookout->spare_looks + 1, MAX_SPARE_LOOKS);
        return true;
    }
    if (jumped && lookout->spare_looks > 0) {
        lookout->spare_looks--;
        return true;
    }
    return false;
}

void lookout_feed(struct lookout *lookout, const struct report *report)
{
    const struct scene *scene = report->scene;
    if (!scene_same_size(scene, &lookout->seen)) {
        lookout_pause(lookout);
    }
    // A rule must not act on a cover that came between two looks.
    lookout->outdated = !isnan(lookout->comparison.similarity) &&
                        scene_difference(scene, &lookout->seen) > lookout->jump;
    if (lookout->outdated) {
        lookout->frames = 0;
    }
    add_detail(lookout, scene);
    if (may_look(lookout, report->time, lookout->outdated)) {
        lookout->seen = *scene;
        memcpy(lookout->seen.detail, lookout->detail, sizeof lookout->detail);
        look(lookout, report->time, lookout->outdated);
        lookout->frames = 0;
        lookout->outdated = false;
        lookout->jump = LEAST_JUMP + JUMP_SHARE * scene_spread(scene);
    }
}

void lookout_seek_landmarks(struct lookout *lookout, const struct report *report)
{
    if (isnan(lookout->comparison.similarity) || !landmarks_source(report) ||
        !has_lasted(lookout->landmarks_sought, report->time, LOOK_EVERY)) {
        return;
    }
    lookout->landmarks_sought = report->time;
    struct landmarks *landmarks = &lookout->reference.landmarks;
    lookout->matched = landmarks_match(landmarks, report);
    if (isnan(lookout->matched) && lookout->comparison.anchored && !lookout->outdated) {
        landmarks_learn(landmarks, report);
        lookout->matched = landmarks_match(landmarks, report);
        if (!isnan(lookout->matched)) {
            save(lookout, report->time);
        }
    }
}
