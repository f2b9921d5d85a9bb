#include "analyzer/health/learner.h"

#include "analyzer/health/align.h"
#include "analyzer/health/similarity.h"
#include "analyzer/latch.h"

#include <math.h>
#include <string.h>

static const float LEAST_TEXTURE = 0.05F;

// Sorts `values`.
static float median(float *values, int count)
{
    for (int i = 1; i < count; i++) {
        const float value = values[i];
        int place = i;
        for (; place > 0 && values[place - 1] > value; place--) {
            values[place] = values[place - 1];
        }
        values[place] = value;
    }
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void take_median(const struct learner *learner, struct scene *scene)
{
    float values[LEARNER_SAMPLES] = {0};
    *scene = learner->samples[0];
    for (int cell = 0; cell < SCENE_CELLS; cell++) {
        for (int i = 0; i < learner->count; i++) {
            values[i] = learner->samples[i].cells[cell];
        }
        scene->cells[cell] = (uint16_t)median(values, learner->count);
    }
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        for (int i = 0; i < learner->count; i++) {
            values[i] = learner->samples[i].detail[tile];
        }
        scene->detail[tile] = median(values, learner->count);
    }
}

// Zeroes the detail of tiles where it does not stand out from the noise, which is how much a
// typical tile's changes from one sample to the next, exposure aside.
static void drop_noisy_detail(const struct learner *learner, struct scene *scene)
{
    if (learner->count < 2) {
        return;
    }
    float scales[LEARNER_SAMPLES], steps[LEARNER_SAMPLES], noise[SCENE_TILES];
    for (int i = 0; i < learner->count; i++) {
        scales[i] = powf((1 + scene_mean(scene)) / (1 + scene_mean(&learner->samples[i])), 2);
    }
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        for (int i = 1; i < learner->count; i++) {
            steps[i - 1] = fabsf(scales[i] * learner->samples[i].detail[tile] -
                                 scales[i - 1] * learner->samples[i - 1].detail[tile]);
        }
        noise[tile] = median(steps, learner->count - 1);
    }
    const float least = 2.5F * median(noise, SCENE_TILES);
    for (int tile = 0; tile < SCENE_TILES; tile++) {
        scene->detail[tile] = scene->detail[tile] > least ? scene->detail[tile] : 0;
    }
}

// Whether a sample shows what the first view does, from the same place. One that is much sharper
// means that the others are out of focus.
static bool is_like(struct learner *learner, const struct scene *scene, const struct scene *sample)
{
    const struct gradients *view = &learner->views[0];
    struct gradients *other = &learner->views[1];
    gradients_make(other, sample);
    const struct pose pose = align_refine(view, other, (struct pose){0});
    const float focus = similarity_focus(view, scene->detail, other, sample->detail);
    return pose_reach(pose, view->aspect) < 1 && similarity_of(view, other, pose) > 0.5F &&
           !(focus > 2.5F);
}

// How many of the oldest samples stand in the way of learning. None: `learned` is filled.
static int count_unsteady(struct learner *learner, struct scene *learned)
{
    take_median(learner, learned);
    drop_noisy_detail(learner, learned);
    gradients_make(&learner->views[0], learned);
    if (similarity_texture(&learner->views[0]) < LEAST_TEXTURE) {
        return (learner->count + 1) / 2;
    }
    int count = learner->count;
    while (count > 0 && is_like(learner, learned, &learner->samples[count - 1])) {
        count--;
    }
    return count;
}

bool learner_feed(struct learner *learner, const struct scene *scene, double time, double seconds,
                  struct scene *learned)
{
    const double spacing = seconds / (LEARNER_SAMPLES - 1);
    if (learner->count > 0 &&
        !has_lasted(learner->times[0], time, fmin(learner->count * spacing, seconds))) {
        return false;
    }
    learner->samples[learner->count] = *scene;
    learner->times[learner->count++] = time;
    if (!has_lasted(learner->times[0], time, seconds)) {
        return false;
    }
    const int unsteady = count_unsteady(learner, learned);
    learner->count -= unsteady ? unsteady : learner->count;
    memmove(learner->samples, learner->samples + unsteady, learner->count * sizeof *scene);
    memmove(learner->times, learner->times + unsteady, learner->count * sizeof time);
    return unsteady == 0;
}
