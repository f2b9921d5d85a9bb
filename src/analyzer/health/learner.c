#include "analyzer/health/learner.h"

#include "analyzer/health/compare.h"
#include "analyzer/health/mask.h"
#include "analyzer/latch.h"

#include <math.h>
#include <string.h>

static void take_median(const struct view_learner *learner, struct scene *scene)
{
    float values[LEARNER_SAMPLES] = {0};
    *scene = learner->samples[learner->count - 1];
    for (int cell = 0; cell < SCENE_CELLS; cell++) {
        for (int i = 0; i < learner->count; i++) {
            values[i] = learner->samples[i].cells[cell];
        }
        scene->cells[cell] = (uint16_t)median_of(values, learner->count);
    }
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        for (int i = 0; i < learner->count; i++) {
            values[i] = learner->samples[i].detail[tile];
        }
        scene->detail[tile] = median_of(values, learner->count);
    }
    scene->noise /= sqrtf((float)learner->count);
}

static bool is_like(const struct scene_view *median, const struct scene_view *sample)
{
    const struct match match = align_near(median, sample, (struct pose){0});
    return match.score > LIKE_SCORE && pose_reach(match.pose, median->aspect) < LIKE_REACH &&
           !(compare_focus(median, sample) > LIKE_FOCUS);
}

static bool is_no_signal_card(const struct scene_view *view)
{
    float levels[SCENE_TILES];
    memcpy(levels, view->levels, sizeof levels);
    const float ground = median_of(levels, SCENE_TILES);
    int count = 0;
    for (int i = 0; i < SCENE_CELLS; i++) {
        count += fabsf((float)view->scene.cells[i] / SCENE_LEVEL - ground) < CARD_LEVELS;
    }
    return (float)count > CARD_GROUND * SCENE_CELLS;
}

// Computes the median of the samples, and returns how many of the oldest must be dropped because
// they disagree with it or show a "no signal" card. 0 means that the median can be learned.
static int count_unsteady(struct view_learner *learner)
{
    const struct scene *median = &learner->median.scene;
    take_median(learner, &learner->median.scene);
    bool blank[SCENE_CELLS], hidden[SCENE_CELLS];
    mask_find(median, blank);
    mask_hide(median, blank, median, hidden);
    view_make(&learner->median, hidden);
    if (is_no_signal_card(&learner->median)) {
        return (learner->count + 1) / 2;
    }
    for (int count = learner->count; count > 0; count--) {
        learner->sample.scene = learner->samples[count - 1];
        view_make(&learner->sample, hidden);
        if (!is_like(&learner->median, &learner->sample)) {
            // If the newest sample differs, the scene may have changed for good, so only the older
            // half is dropped.
            return count < learner->count ? count : (count + 1) / 2;
        }
    }
    return 0;
}

const struct scene *learner_feed(struct view_learner *learner, const struct scene *scene,
                                 double time, double seconds)
{
    const double spacing = seconds / (LEARNER_SAMPLES - 1);
    if (learner->count > 0 &&
        !has_lasted(learner->times[0], time, fmin(learner->count * spacing, seconds))) {
        return NULL;
    }
    learner->samples[learner->count] = *scene;
    learner->times[learner->count++] = time;
    if (!has_lasted(learner->times[0], time, seconds)) {
        return NULL;
    }
    const int unsteady = count_unsteady(learner);
    if (unsteady == 0) {
        learner->count = 0;
        return &learner->median.scene;
    }
    learner->count -= unsteady;
    memmove(learner->samples, learner->samples + unsteady, learner->count * sizeof *scene);
    memmove(learner->times, learner->times + unsteady, learner->count * sizeof time);
    return NULL;
}
