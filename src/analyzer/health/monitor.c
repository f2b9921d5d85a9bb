#include "analyzer/health/monitor.h"

#include "analyzer/health/mask.h"
#include "analyzer/latch.h"
#include "base/log.h"

#include <math.h>
#include <string.h>

void monitor_pause(struct monitor *monitor)
{
    monitor->evidence = (struct health_evidence){.similarity = NAN, .focus = NAN};
    monitor->matched = monitor->familiar = NAN;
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
    monitor->awaits_file =
        store_read(monitor->file, decode, &monitor->reference) == STORE_UNREADABLE;
}

bool monitor_open(struct monitor *monitor, double learn, struct store *store)
{
    monitor->learn = learn;
    monitor->saved = NAN;
    monitor->file = NULL;
    if (store) {
        monitor->file = store_file(store, "reference", REFERENCE_MAX_BYTES);
    }
    if (monitor->file) {
        load(monitor);
    }
    evidence_forget(&monitor->memory);
    monitor_pause(monitor);
    return monitor->file || !store;
}

void monitor_relearn(struct monitor *monitor)
{
    if (monitor->file) {
        store_write(monitor->file, "", 0);
    }
    monitor->reference.count = 0;
    monitor_pause(monitor);
}

void monitor_inherit(struct monitor *monitor, const struct monitor *previous)
{
    // A different file means that the camera's name, and so its state folder, has changed. The old
    // reference does not apply there.
    if (monitor->file == previous->file) {
        const double learn = monitor->learn;
        *monitor = *previous;
        monitor->learn = learn;
        if (learn != previous->learn) {
            monitor->learner.count = 0;
        }
    }
}

// The scene as learned, if it is for a picture of this shape, or NULL.
static const struct appearance *first_for(const struct monitor *monitor, const struct scene *scene)
{
    const struct appearance *first = &monitor->reference.appearances[0];
    const double across = first->view.scene.width * scene->height;
    const double down = first->view.scene.height * scene->width;
    return monitor->reference.count > 0 && fabs(across / down - 1) < SAME_SHAPE ? first : NULL;
}

// Estimates the noise in the detail as the median change of a tile's detail between two frames.
static void track_noise(struct monitor *monitor, const float before[SCENE_TILES])
{
    float steps[SCENE_TILES];
    for (int i = 0; i < SCENE_TILES; i++) {
        steps[i] = fabsf(monitor->scene.detail[i] - before[i]);
    }
    const float step = median_of(steps, SCENE_TILES);
    if (step > 0) { // a repeated frame still has the noise of the first
        monitor->noise += NOISE_RATE * (step - monitor->noise);
    }
}

void monitor_take(struct monitor *monitor, const struct scene *scene)
{
    if (monitor->awaits_file) {
        load(monitor);
    }
    const struct reference *reference = &monitor->reference;
    const struct appearance *first = first_for(monitor, scene);
    const bool stretched = first ? reference->stretched && scene->deep : light_is_narrow(scene);
    if (!scene_same_size(scene, &monitor->scene) || stretched != monitor->stretched) {
        monitor_pause(monitor);
    }
    float before[SCENE_TILES];
    memcpy(before, monitor->scene.detail, sizeof before);
    monitor->scene = *scene;
    monitor->stretched = stretched;
    if (stretched) {
        light_stretch(&monitor->scene);
    }
    track_noise(monitor, before);

    if (first) {
        mask_hide(&first->view.scene, reference->blank, &monitor->scene, monitor->hidden);
    } else {
        memset(monitor->hidden, 0, sizeof monitor->hidden);
    }
    light_measure(&monitor->light, &monitor->scene, monitor->hidden);
    monitor->cut_short = first && mask_is_cut_short(&monitor->scene, reference->blank);
}

const struct light *monitor_usual_light(const struct monitor *monitor)
{
    const struct appearance *first = first_for(monitor, &monitor->scene);
    return first ? &first->light : NULL;
}

static void save(struct monitor *monitor, double time)
{
    if (monitor->file) {
        store_write(monitor->file, monitor->bytes,
                    reference_encode(&monitor->reference, monitor->bytes));
    }
    monitor->saved = time;
    monitor->unsaved = false;
}

static void learn(struct monitor *monitor, double time, bool fit)
{
    if (!fit || monitor->awaits_file) {
        monitor->learner.count = 0;
        return;
    }
    const struct scene *learned =
        learner_feed(&monitor->learner, &monitor->seen.view.scene, time, monitor->learn);
    if (!learned) {
        return;
    }
    reference_start(&monitor->reference, learned, monitor->stretched);
    mask_hide(learned, monitor->reference.blank, &monitor->scene, monitor->hidden);
    evidence_forget(&monitor->memory);
    save(monitor, time);
    if (monitor->file) {
        log_info("learned the scene at %d x %d", learned->width, learned->height);
    }
}

static bool is_fit_to_learn(const struct monitor *monitor)
{
    const struct health_evidence *evidence = &monitor->evidence;
    return evidence->placed && evidence_is_healthy(evidence) && !monitor->cut_short &&
           !(evidence->focus < SOUND_FOCUS);
}

// The first appearance always stays.
static int least_recently_fitted(const struct monitor *monitor)
{
    int least = 1;
    for (int i = 2; i < monitor->reference.count; i++) {
        if (monitor->fitted[i] < monitor->fitted[least]) {
            least = i;
        }
    }
    return least;
}

// Adds the picture as a new appearance once it has been healthy, but unlike every stored one, for
// ADMIT_AFTER seconds. If there is no room, it replaces the least recently matched.
static void consider_new_appearance(struct monitor *monitor, double time)
{
    struct reference *reference = &monitor->reference;
    const struct health_evidence *evidence = &monitor->evidence;
    monitor->fitted[evidence->appearance] = time;
    if (isnan(monitor->familiar) || evidence->similarity >= FAMILIAR_SIMILARITY ||
        !is_fit_to_learn(monitor)) {
        monitor->familiar = time;
    }
    if (!evidence->steady || !has_lasted(monitor->familiar, time, ADMIT_AFTER)) {
        return;
    }
    const bool grows = reference->count < REFERENCE_APPEARANCES;
    const int place = grows ? reference->count : least_recently_fitted(monitor);
    reference->appearances[place] = monitor->seen;
    reference->appearances[place].focus = fminf(monitor->seen.focus, 1); // 1 if it is unknown
    monitor->fitted[place] = time;
    monitor->familiar = time;
    monitor->unsaved = true;
    if (grows) {
        reference->count++;
        save(monitor, time);
    }
}

static void look(struct monitor *monitor, double time, bool live)
{
    struct scene_view *view = &monitor->seen.view;
    if (!first_for(monitor, &view->scene)) {
        learn(monitor, time, live);
    }
    const struct appearance *first = first_for(monitor, &view->scene);
    if (!first) {
        return;
    }
    view_make(view, monitor->hidden);
    monitor->seen.light = monitor->light;
    monitor->evidence = evidence_weigh(&monitor->memory, &monitor->reference, &monitor->seen,
                                       &monitor->evidence, time);
    if (!scene_same_size(&first->view.scene, &view->scene)) {
        // The frame size has changed, so the fine detail must be learned again. Outlines can still
        // be compared, and they make sure that it is learned from a healthy picture.
        learn(monitor, time,
              live && is_fit_to_learn(monitor) &&
                  monitor->evidence.similarity >= FAMILIAR_SIMILARITY);
    } else if (live) {
        consider_new_appearance(monitor, time);
    }
    if (isnan(monitor->saved)) {
        monitor->saved = time;
    } else if (monitor->unsaved && has_lasted(monitor->saved, time, SAVE_EVERY)) {
        save(monitor, time);
    }
}

static bool may_look(struct monitor *monitor, double time)
{
    if (has_lasted(monitor->looked, time, LOOK_EVERY)) {
        monitor->looked = time;
        monitor->spare_looks = MIN(monitor->spare_looks + 1, MAX_SPARE_LOOKS);
        return true;
    }
    if (monitor->outdated && monitor->spare_looks > 0) {
        monitor->spare_looks--;
        return true;
    }
    return false;
}

void monitor_watch(struct monitor *monitor, double time, bool live)
{
    const struct scene *scene = &monitor->scene;
    struct scene *seen = &monitor->seen.view.scene;
    // An abrupt change makes the evidence outdated, so that no rule acts on a picture that was
    // covered between two looks.
    monitor->outdated =
        !isnan(monitor->evidence.similarity) && scene_difference(scene, seen) > monitor->jump;
    if (monitor->outdated) {
        monitor->frames = 0;
    }
    // Noise in the detail averages out over the frames between two looks.
    const float weight = 1.0F / (float)++monitor->frames;
    for (int i = 0; i < SCENE_TILES; i++) {
        monitor->detail[i] = (1 - weight) * monitor->detail[i] + weight * scene->detail[i];
    }
    if (may_look(monitor, time)) {
        *seen = *scene;
        memcpy(seen->detail, monitor->detail, sizeof monitor->detail);
        seen->noise = monitor->noise * sqrtf(weight);
        look(monitor, time, live);
        monitor->frames = 0;
        monitor->outdated = false;
        monitor->jump = LEAST_JUMP + JUMP_SHARE * scene_spread(scene);
    }
}

void monitor_seek_landmarks(struct monitor *monitor, const struct report *report)
{
    const float similarity = monitor->evidence.similarity;
    if (isnan(similarity) || !landmarks_source(report) ||
        !has_lasted(monitor->landmarks_sought, report->time, LOOK_EVERY)) {
        return;
    }
    monitor->landmarks_sought = report->time;
    struct landmarks *landmarks = &monitor->reference.landmarks;
    monitor->matched = landmarks_match(landmarks, report);
    if (isnan(monitor->matched) && is_fit_to_learn(monitor) && similarity >= FAMILIAR_SIMILARITY &&
        !monitor->outdated) {
        landmarks_learn(landmarks, report);
        monitor->matched = landmarks_match(landmarks, report);
        if (!isnan(monitor->matched)) {
            save(monitor, report->time);
        }
    }
}
