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

void monitor_pause(struct monitor *monitor)
{
    monitor->comparison = NO_COMPARISON;
    monitor->matched = NAN;
    monitor->outdated = false;
    monitor->learner.count = 0;
    monitor->frames = 0;
    monitor->spare_looks = MAX_SPARE_LOOKS;
    monitor->looked = monitor->landmarks_sought = -INFINITY;
}

static const char *decode(void *reference, const uint8_t *bytes, size_t size)
{
    return reference_decode(reference, bytes, size);
}

static void load(struct monitor *monitor)
{
    const enum store_status status = store_read(monitor->file, decode, &monitor->reference);
    monitor->awaits_file = status == STORE_UNREADABLE;
    monitor->has_reference = status == STORE_FOUND;
    if (monitor->has_reference) {
        compare_start(&monitor->compare_state, &monitor->reference);
    }
}

bool monitor_open(struct monitor *monitor, double learn, struct store *store)
{
    monitor->learn = learn;
    monitor->followed = -INFINITY;
    monitor->saved = NAN;
    monitor->file = store ? store_file(store, "reference", REFERENCE_BYTES) : NULL;
    if (monitor->file) {
        load(monitor);
    }
    monitor_pause(monitor);
    return monitor->file || !store;
}

void monitor_relearn(struct monitor *monitor)
{
    if (monitor->file) {
        store_write(monitor->file, "", 0);
    }
    monitor->has_reference = false;
    monitor_pause(monitor);
}

void monitor_inherit(struct monitor *monitor, const struct monitor *previous)
{
    // Another name is another state folder, with a reference of its own or none yet.
    if (monitor->file == previous->file) {
        const double learn = monitor->learn;
        *monitor = *previous;
        monitor->compare_state.reference = &monitor->reference;
        monitor->learn = learn;
        if (learn != previous->learn) {
            monitor->learner.count = 0;
        }
    }
}

const struct scene *monitor_anchor(const struct monitor *monitor, const struct scene *scene)
{
    const struct scene *anchor = &monitor->reference.anchor;
    const int across = anchor->width * scene->height, down = anchor->height * scene->width;
    return monitor->has_reference && fabs((double)across / down - 1) < 0.02 ? anchor : NULL;
}

static void save(struct monitor *monitor, double time)
{
    if (monitor->file) {
        uint8_t bytes[REFERENCE_BYTES];
        reference_encode(&monitor->reference, bytes);
        store_write(monitor->file, bytes, sizeof bytes);
    }
    monitor->saved = time;
}

static void learn(struct monitor *monitor, double time)
{
    struct scene learned;
    if (!learner_feed(&monitor->learner, &monitor->seen, time, monitor->learn, &learned)) {
        return;
    }
    monitor->reference = (struct reference){.anchor = learned, .recent = learned};
    monitor->has_reference = true;
    compare_start(&monitor->compare_state, &monitor->reference);
    save(monitor, time);
    if (monitor->file) {
        log_info("learned the scene at %d x %d", learned.width, learned.height);
    }
}

// Halfway from the last value, to steady a verdict against noise and shake.
static float smoothed(float last, float value)
{
    return isnan(last) ? value : (last + value) / 2;
}

static void compare(struct monitor *monitor, double time, bool jumped)
{
    const struct comparison last = monitor->comparison;
    struct comparison *now = &monitor->comparison;
    *now = compare_scene(&monitor->compare_state, &monitor->seen, time, jumped);
    now->focus = smoothed(last.focus, now->focus);

    if (now->anchored && has_lasted(monitor->followed, time, FOLLOW_EVERY)) {
        reference_follow(&monitor->reference, &monitor->seen);
        compare_start(&monitor->compare_state, &monitor->reference);
        monitor->followed = time;
    }
    if (isnan(monitor->saved)) {
        monitor->saved = time;
    } else if (has_lasted(monitor->saved, time, SAVE_EVERY)) {
        save(monitor, time);
    }
}

static void look(struct monitor *monitor, double time, bool jumped)
{
    const struct scene *scene = &monitor->seen;
    if (monitor->awaits_file) {
        load(monitor);
    }
    if (!monitor->awaits_file && !monitor_anchor(monitor, scene)) {
        learn(monitor, time);
    }
    const struct scene *anchor = monitor_anchor(monitor, scene);
    if (!anchor) {
        return;
    }
    compare(monitor, time, jumped);
    // At another size the layout is still good, and guards the learning of the fine detail.
    if (!scene_same_size(anchor, scene)) {
        if (monitor->comparison.similarity > 0.5F && monitor->comparison.shift < 0.5F) {
            learn(monitor, time);
        } else {
            monitor->learner.count = 0;
        }
    }
}

// Noise in the detail averages out over the frames between two looks.
static void add_detail(struct monitor *monitor, const struct scene *scene)
{
    const float weight = 1.0F / (float)++monitor->frames;
    for (int i = 0; i < SCENE_TILES; i++) {
        monitor->detail[i] = (1 - weight) * monitor->detail[i] + weight * scene->detail[i];
    }
}

static bool may_look(struct monitor *monitor, double time, bool jumped)
{
    if (has_lasted(monitor->looked, time, LOOK_EVERY)) {
        monitor->looked = time;
        monitor->spare_looks = MIN(monitor->spare_looks + 1, MAX_SPARE_LOOKS);
        return true;
    }
    if (jumped && monitor->spare_looks > 0) {
        monitor->spare_looks--;
        return true;
    }
    return false;
}

void monitor_feed(struct monitor *monitor, const struct report *report)
{
    const struct scene *scene = report->scene;
    if (!scene_same_size(scene, &monitor->seen)) {
        monitor_pause(monitor);
    }
    // A rule must not act on a cover that came between two looks.
    monitor->outdated = !isnan(monitor->comparison.similarity) &&
                        scene_difference(scene, &monitor->seen) > monitor->jump;
    if (monitor->outdated) {
        monitor->frames = 0;
    }
    add_detail(monitor, scene);
    if (may_look(monitor, report->time, monitor->outdated)) {
        monitor->seen = *scene;
        memcpy(monitor->seen.detail, monitor->detail, sizeof monitor->detail);
        look(monitor, report->time, monitor->outdated);
        monitor->frames = 0;
        monitor->outdated = false;
        monitor->jump = LEAST_JUMP + JUMP_SHARE * scene_spread(scene);
    }
}

void monitor_seek_landmarks(struct monitor *monitor, const struct report *report)
{
    if (isnan(monitor->comparison.similarity) || !landmarks_source(report) ||
        !has_lasted(monitor->landmarks_sought, report->time, LOOK_EVERY)) {
        return;
    }
    monitor->landmarks_sought = report->time;
    struct landmarks *landmarks = &monitor->reference.landmarks;
    monitor->matched = landmarks_match(landmarks, report);
    if (isnan(monitor->matched) && monitor->comparison.anchored && !monitor->outdated) {
        landmarks_learn(landmarks, report);
        monitor->matched = landmarks_match(landmarks, report);
        if (!isnan(monitor->matched)) {
            save(monitor, report->time);
        }
    }
}
