#include "analyzer/classifier/review.h"

#include "analyzer/classifier/class_lessons.h"
#include "analyzer/classifier/model.h"
#include "analyzer/classifier/unused_examples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FOLDS = 10,
    ENOUGH_EXAMPLES = 5,
};

struct class_tally {
    int right, wrong, unknown;
};

static void count_answer(struct class_tally *tallies, int class, int answer)
{
    if (answer == class) {
        tallies[class].right++;
    } else if (answer == NO_CLASS) {
        tallies[class].unknown++;
    } else {
        tallies[class].wrong++;
    }
}

static int total_of(const struct class_tally *tally)
{
    return tally->right + tally->wrong + tally->unknown;
}

static void print_tallies(const struct learner_context *context, const struct class_names *classes,
                          const struct class_tally *tallies, const char *counted)
{
    int width = (int)strlen("class");
    for (int i = 0; i < classes->count; i++) {
        width = MAX(width, (int)strlen(classes->items[i]));
    }
    learner_say(context, "  %-*s %9s %7s %7s %8s", width, "class", counted, "right", "wrong",
                "unknown");
    for (int i = 0; i < classes->count; i++) {
        learner_say(context, "  %-*s %9d %7d %7d %8d", width, classes->items[i],
                    total_of(&tallies[i]), tallies[i].right, tallies[i].wrong, tallies[i].unknown);
    }
}

// Each example is answered by a model that was fitted without it.
static bool answer_examples(const struct example_set *set, bool strict, int *answers)
{
    for (int fold = 0; fold < MIN(FOLDS, set->count); fold++) {
        struct model *model = model_fit(set, strict, fold, FOLDS);
        if (!model) {
            return false;
        }
        for (int i = fold; i < set->count; i += FOLDS) {
            const struct verdict verdict = model_judge(model, &set->items[i].views[0]);
            // A class's only example cannot be recognised from the others.
            const bool known =
                verdict.certainty == CERTAINTY_SURE && isfinite(verdict.leads[set->items[i].class]);
            answers[i] = known ? verdict.class : NO_CLASS;
        }
        free(model);
    }
    return true;
}

static void print_review(const struct learner_context *context,
                         const struct classifier_settings *classifier,
                         const struct example_set *set, const int *answers)
{
    const struct class_names *classes = &classifier->classes;
    struct class_tally tallies[MAX_CLASSES] = {0};
    for (int i = 0; i < set->count; i++) {
        count_answer(tallies, set->items[i].class, answers[i]);
    }
    learner_say(context,
                "%s has %d example%s in %s, each judged here by the others:", classifier->name,
                set->count, set->count == 1 ? "" : "s", classifier->examples);
    print_tallies(context, classes, tallies, "examples");
    for (int i = 0; i < set->count; i++) {
        const struct example *example = &set->items[i];
        if (answers[i] != NO_CLASS && answers[i] != example->class) {
            learner_say(context, "  perhaps mislabelled: %s/%s looks like %s",
                        classes->items[example->class], example->name, classes->items[answers[i]]);
        }
    }
    for (int i = 0; i < classes->count; i++) {
        if (total_of(&tallies[i]) < ENOUGH_EXAMPLES && !classifier_is_blinking(classifier, i)) {
            learner_say(context, "  teach more of %s: at least %d, in different light",
                        classes->items[i], ENOUGH_EXAMPLES);
        }
    }
}

static bool review_classifier(const struct learner_context *context,
                              const struct classifier_settings *classifier, struct error *error)
{
    if (!examples_check_format(classifier, error)) {
        return false;
    }
    struct example_set set;
    int answers[MAX_EXAMPLES] = {0};
    const bool answered =
        examples_read(&set, classifier, NULL) && answer_examples(&set, classifier->strict, answers);
    if (answered) {
        print_review(context, classifier, &set, answers);
    } else {
        error_no_memory(error);
    }
    free(set.items);
    return answered;
}

bool review_examples(const struct learner_context *context, const struct lesson *lessons, int count,
                     struct error *error)
{
    const struct classes_settings *settings = context->settings;
    for (int i = 0; i < settings->classifiers.count; i++) {
        const bool wanted = count == 0 || class_lessons_concern(context, lessons, count, i);
        if (wanted && !review_classifier(context, &settings->classifiers.items[i], error)) {
            return false;
        }
    }
    unused_examples_report(&settings->classifiers);
    return true;
}

static int answer_of(const struct lesson *lesson)
{
    return isnan(lesson->answer) ? NO_CLASS : (int)lesson->answer;
}

static void print_miss(const struct learner_context *context, const struct class_names *classes,
                       const struct lesson *lesson)
{
    const char *zone = class_lessons_zone(context, lesson);
    const char *truth = classes->items[(int)lesson->truth];
    if (answer_of(lesson) == NO_CLASS) {
        learner_say(context, "  unknown: line %d, %s, %s is %s, but %s", lesson->line,
                    lesson->picture, zone, truth, lesson->reason);
    } else {
        learner_say(context, "  wrong: line %d, %s, %s is %s, but looks like %s", lesson->line,
                    lesson->picture, zone, truth, classes->items[answer_of(lesson)]);
    }
}

void review_answers(const struct learner_context *context, const struct lesson *lessons, int count)
{
    const struct classes_settings *settings = context->settings;
    for (int i = 0; i < settings->classifiers.count; i++) {
        if (!class_lessons_concern(context, lessons, count, i)) {
            continue;
        }
        const struct classifier_settings *classifier = &settings->classifiers.items[i];
        struct class_tally tallies[MAX_CLASSES] = {0};
        for (const struct lesson *lesson = lessons; lesson < lessons + count; lesson++) {
            if (class_lessons_classifier(context, lesson) == i) {
                count_answer(tallies, (int)lesson->truth, answer_of(lesson));
            }
        }
        learner_say(context, "%s, on %s:", classifier->name, context->labels_file);
        print_tallies(context, &classifier->classes, tallies, "rows");
        for (const struct lesson *lesson = lessons; lesson < lessons + count; lesson++) {
            if (class_lessons_classifier(context, lesson) == i && lesson->answer != lesson->truth) {
                print_miss(context, &classifier->classes, lesson);
            }
        }
    }
}
