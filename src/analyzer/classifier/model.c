#include "analyzer/classifier/model.h"

#include "analyzer/classifier/likeness.h"
#include "analyzer/classifier/ridge.h"

#include <math.h>
#include <stdlib.h>

// A verdict is sure only if the best score is this far ahead of the second best.
static const float LEAST_LEAD = 0.08F;
// A patch is too dark below this share of the darkest example's luma. A few levels are added to
// both, to allow for noise.
static const float DARK_RATIO = 0.15F;
static const float NOISE_LEVELS = 2; // grey levels
// The more stops of light that a patch lies outside its class's range, the clearer it must be.
static const float FREE_STOPS = 0.75F;
static const float MOST_STOPS = 2;
static const float LEAD_PER_STOP = 0.3F;
// A patch is too flat below this share of the gradient of its class's flattest example.
static const float FLAT_RATIO = 0.35F;
static const float NOISE_GRADIENT = 2;
// A patch with less saturation has no colour at all, as under infrared light.
static const float GREY_SATURATION = 0.25F; // grey levels
static const float COLOUR_SATURATION = 1;   // grey levels

const char *const certainty_reasons[CERTAINTY_COUNT] = {
    [CERTAINTY_SURE] = "the camera cannot see",
    [CERTAINTY_DOUBT] = "it lies between two classes",
    [CERTAINTY_ODD_LIGHT] = "its light is unlike any example's",
    [CERTAINTY_FAR] = "it is not close to any example",
    [CERTAINTY_BLINKING] = "it is blinking",
    [CERTAINTY_DARK] = "it is much darker than any example",
    [CERTAINTY_FLAT] = "it has much less detail than the examples",
    [CERTAINTY_UNTAUGHT] = "fewer than two classes have examples",
};

// The extremes of one class's examples.
struct class_range {
    int count;
    float darkest, brightest, flattest[GRADIENT_SCALES];
    int cell_tolerance; // if the classifier is strict
};

struct model {
    struct ridge ridge;
    struct class_range ranges[MAX_CLASSES];
    int classes;            // that have examples
    float darkest, greyest; // of them all
    int kept_count;         // 0 unless it is strict
    struct kept_example kept[];
};

static void note_example(struct model *model, const struct example *example, bool strict)
{
    const struct features *seen = &example->views[0];
    struct class_range *range = &model->ranges[example->class];
    if (range->count == 0) {
        *range = (struct class_range){.darkest = INFINITY, .flattest = {INFINITY, INFINITY}};
        model->classes++;
    }
    range->count++;
    range->darkest = fminf(range->darkest, seen->luma);
    range->brightest = fmaxf(range->brightest, seen->luma);
    for (int i = 0; i < GRADIENT_SCALES; i++) {
        range->flattest[i] = fminf(range->flattest[i], seen->gradients[i]);
    }
    model->darkest = fminf(model->darkest, seen->luma);
    model->greyest = fminf(model->greyest, seen->saturation);
    if (strict) {
        struct kept_example *kept = &model->kept[model->kept_count++];
        *kept = (struct kept_example){example->class, *seen};
    }
}

struct model *model_fit(const struct example_set *set, bool strict, int first, int stride)
{
    struct model *model =
        calloc(1, sizeof *model + (strict ? set->count : 0) * sizeof *model->kept);
    if (!model) {
        return NULL;
    }
    model->darkest = model->greyest = INFINITY;
    const struct example *used[MAX_EXAMPLES];
    int count = 0;
    for (int i = 0; i < set->count; i++) {
        if (stride == 0 || i % stride != first) {
            used[count++] = &set->items[i];
            note_example(model, &set->items[i], strict);
        }
    }
    for (int class = 0; strict && class < MAX_CLASSES; class ++) {
        model->ranges[class].cell_tolerance =
            likeness_tolerance(model->kept, model->kept_count, class);
    }
    if (model->classes >= 2 && !ridge_fit(&model->ridge, used, count)) {
        free(model);
        return NULL;
    }
    return model;
}

static enum certainty find_certainty(const struct model *model, const struct features *features,
                                     int class, float lead)
{
    const float luma = features->luma + NOISE_LEVELS;
    const struct class_range *range = &model->ranges[class];
    if (luma < DARK_RATIO * (model->darkest + NOISE_LEVELS)) {
        return CERTAINTY_DARK;
    }
    for (int i = 0; i < GRADIENT_SCALES; i++) {
        if (features->gradients[i] + NOISE_GRADIENT <
            FLAT_RATIO * (range->flattest[i] + NOISE_GRADIENT)) {
            return CERTAINTY_FLAT;
        }
    }
    const float stops = log2f(
        fmaxf((range->darkest + NOISE_LEVELS) / luma, luma / (range->brightest + NOISE_LEVELS)));
    if (stops > MOST_STOPS ||
        (stops > FREE_STOPS && lead < LEAST_LEAD + LEAD_PER_STOP * (stops - FREE_STOPS)) ||
        (features->saturation < GREY_SATURATION && model->greyest > COLOUR_SATURATION)) {
        return CERTAINTY_ODD_LIGHT;
    }
    if (model->kept_count > 0 && !likeness_is_close(model->kept, model->kept_count, class,
                                                    range->cell_tolerance, features)) {
        return CERTAINTY_FAR;
    }
    return lead < LEAST_LEAD ? CERTAINTY_DOUBT : CERTAINTY_SURE;
}

struct verdict model_judge(const struct model *model, const struct features *features)
{
    struct verdict verdict = {CERTAINTY_UNTAUGHT, .class = NO_CLASS};
    if (model->classes < 2) {
        return verdict;
    }
    float scores[MAX_CLASSES];
    float best = -INFINITY, second = -INFINITY;
    for (int class = 0; class < MAX_CLASSES; class ++) {
        scores[class] = -INFINITY;
        if (model->ranges[class].count > 0) {
            scores[class] = ridge_score(&model->ridge, class, features);
        }
        second = fmaxf(second, fminf(best, scores[class]));
        if (scores[class] > best) {
            best = scores[class];
            verdict.class = class;
        }
    }
    for (int class = 0; class < MAX_CLASSES; class ++) {
        verdict.leads[class] = scores[class] - (class == verdict.class ? second : best);
    }
    verdict.certainty = find_certainty(model, features, verdict.class, best - second);
    return verdict;
}
