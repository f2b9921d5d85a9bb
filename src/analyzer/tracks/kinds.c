#include "analyzer/tracks/kinds.h"

#include <string.h>

// All but the place are natural logarithms, so that a difference is a ratio.
enum { WIDTH, ASPECT, SIZE, FILL, SPEED, PACE, PLACE };

// How much the examples of one kind usually differ in each, as a standard deviation.
static const float USUAL_DEVIATIONS[KIND_FEATURE_COUNT] = {
    [WIDTH] = 0.4F, [ASPECT] = 0.25F, [SIZE] = 0.7F,  [FILL] = 0.25F,
    [SPEED] = 0.5F, [PACE] = 0.5F,    [PLACE] = 0.3F,
};
// Those count as so many examples, so that a few that happen to agree do not set the scale.
static const float USUAL_EXAMPLES = 4;

// The greatest root mean square of a crossing's differences from an example, in deviations. Taking
// someone for nothing loses them from the count, so that needs a closer match.
static const float KIND_REACH = 2.5F;
static const float NONE_REACH = 1;

// Shares of the picture, and of its width a second, below which differences mean nothing.
static const float LEAST_LENGTH = 0.002F;
static const float LEAST_SPEED = 0.01F;

static void take_features(const struct passage *passage, float features[KIND_FEATURE_COUNT])
{
    const float width = logf(MAX(box_size(passage->box).x, LEAST_LENGTH));
    const float height = logf(MAX(box_size(passage->box).y, LEAST_LENGTH));
    features[WIDTH] = width;
    features[ASPECT] = width - height;
    features[SIZE] = logf(MAX(passage->size, LEAST_LENGTH * LEAST_LENGTH));
    features[FILL] = features[SIZE] - width - height;
    features[SPEED] = logf(passage->speed + LEAST_SPEED);
    features[PACE] = features[SPEED] - features[SIZE] / 2;
    features[PLACE] = passage->box.bottom;
}

void kinds_add(struct kind_model *model, const struct passage *passage)
{
    if (model->count < MAX_KIND_EXAMPLES) {
        struct kind_example *example = &model->examples[model->count++];
        memcpy(example->kind, passage->kind, sizeof example->kind);
        take_features(passage, example->features);
    }
}

// Adds an example's squared differences from the mean of its kind. Returns its share of the degrees
// of freedom.
static float add_scatter(const struct kind_model *model, const struct kind_example *example,
                         float scatter[KIND_FEATURE_COUNT])
{
    float sums[KIND_FEATURE_COUNT] = {0};
    float count = 0;
    for (int i = 0; i < model->count; i++) {
        if (strcmp(model->examples[i].kind, example->kind) == 0) {
            count++;
            for (int f = 0; f < KIND_FEATURE_COUNT; f++) {
                sums[f] += model->examples[i].features[f];
            }
        }
    }
    for (int f = 0; f < KIND_FEATURE_COUNT; f++) {
        const float difference = example->features[f] - sums[f] / count;
        scatter[f] += difference * difference;
    }
    return 1 - 1 / count;
}

void kinds_fit(struct kind_model *model)
{
    float scatter[KIND_FEATURE_COUNT] = {0};
    float freedom = USUAL_EXAMPLES;
    for (int i = 0; i < model->count; i++) {
        // What is no mover may be anything, so it says nothing of how alike a kind is.
        if (strcmp(model->examples[i].kind, KIND_NONE) != 0) {
            freedom += add_scatter(model, &model->examples[i], scatter);
        }
    }
    for (int f = 0; f < KIND_FEATURE_COUNT; f++) {
        const float usual = USUAL_EXAMPLES * USUAL_DEVIATIONS[f] * USUAL_DEVIATIONS[f];
        model->weights[f] = freedom / (scatter[f] + usual);
    }
}

static float distance_between(const struct kind_model *model, const float *a, const float *b)
{
    float sum = 0;
    for (int f = 0; f < KIND_FEATURE_COUNT; f++) {
        sum += model->weights[f] * (a[f] - b[f]) * (a[f] - b[f]);
    }
    return sqrtf(sum / KIND_FEATURE_COUNT);
}

static const char *find_nearest(const struct kind_model *model, const float *features, int left_out)
{
    const char *kind = NULL;
    float nearest = KIND_REACH;
    for (int i = 0; i < model->count; i++) {
        const struct kind_example *example = &model->examples[i];
        const float distance = distance_between(model, features, example->features);
        const bool in_reach = distance < NONE_REACH || strcmp(example->kind, KIND_NONE) != 0;
        if (i != left_out && distance < nearest && in_reach) {
            kind = example->kind;
            nearest = distance;
        }
    }
    return kind;
}

const char *kinds_judge(const struct kind_model *model, const struct passage *passage)
{
    float features[KIND_FEATURE_COUNT];
    take_features(passage, features);
    return find_nearest(model, features, -1);
}

const char *kinds_judge_example(const struct kind_model *model, int index)
{
    return find_nearest(model, model->examples[index].features, index);
}
