#include "cli/teach/review.h"

#include "base/text.h"

#include <math.h>
#include <stdarg.h>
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

static void print_tallies(const struct class_names *classes, const struct class_tally *tallies,
                          const char *counted)
{
    int width = (int)strlen("class");
    for (int i = 0; i < classes->count; i++) {
        width = MAX(width, (int)strlen(classes->items[i]));
    }
    printf("  %-*s %9s %7s %7s %8s\n", width, "class", counted, "right", "wrong", "unknown");
    for (int i = 0; i < classes->count; i++) {
        printf("  %-*s %9d %7d %7d %8d\n", width, classes->items[i], total_of(&tallies[i]),
               tallies[i].right, tallies[i].wrong, tallies[i].unknown);
    }
}

// A file's name may hold anything.
static void print_line(const char *format, ...) PRINTF_LIKE(1);
static void print_line(const char *format, ...)
{
    char line[PATH_MAX + KIB];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_blank_controls(line);
    puts(line);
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

static void print_review(const struct classifier_settings *classifier,
                         const struct example_set *set, const int *answers)
{
    const struct class_names *classes = &classifier->classes;
    struct class_tally tallies[MAX_CLASSES] = {0};
    for (int i = 0; i < set->count; i++) {
        count_answer(tallies, set->items[i].class, answers[i]);
    }
    print_line("%s has %d example%s in %s, each judged here by the others:", classifier->name,
               set->count, set->count == 1 ? "" : "s", classifier->examples);
    print_tallies(classes, tallies, "examples");
    for (int i = 0; i < set->count; i++) {
        const struct example *example = &set->items[i];
        if (answers[i] != NO_CLASS && answers[i] != example->class) {
            print_line("  perhaps mislabelled: %s/%s looks like %s", classes->items[example->class],
                       example->name, classes->items[answers[i]]);
        }
    }
    for (int i = 0; i < classes->count; i++) {
        if (total_of(&tallies[i]) < ENOUGH_EXAMPLES) {
            print_line("  teach more of %s: at least %d, in different light", classes->items[i],
                       ENOUGH_EXAMPLES);
        }
    }
}

bool review_examples(const struct classifier_settings *classifier, struct error *error)
{
    if (!examples_check_format(classifier, error)) {
        return false;
    }
    struct example_set set;
    int answers[MAX_EXAMPLES] = {0};
    const bool answered =
        examples_read(&set, classifier, NULL) && answer_examples(&set, classifier->strict, answers);
    if (answered) {
        print_review(classifier, &set, answers);
    } else {
        error_no_memory(error);
    }
    free(set.items);
    return answered;
}

static void print_miss(const struct lessons *lessons, const struct lesson *lesson)
{
    const struct class_names *classes = &lesson_classifier(lessons, lesson)->classes;
    const char *zone = lessons->config->schema.zones[lesson->zone].name;
    const char *truth = classes->items[lesson->class];
    if (lesson->answer == NO_CLASS) {
        print_line("  unknown: line %d, %s, %s is %s, but %s", lesson->line, lesson->picture, zone,
                   truth, lesson->reason);
    } else {
        print_line("  wrong: line %d, %s, %s is %s, but looks like %s", lesson->line,
                   lesson->picture, zone, truth, classes->items[lesson->answer]);
    }
}

void review_answers(const struct lessons *lessons)
{
    const struct classifier_list *list = &lessons->config->camera.analyzers.classes.classifiers;
    const struct lesson *end = lessons->items + lessons->count;
    for (int i = 0; i < list->count; i++) {
        if (!lessons_concern(lessons, i)) {
            continue;
        }
        struct class_tally tallies[MAX_CLASSES] = {0};
        for (const struct lesson *lesson = lessons->items; lesson < end; lesson++) {
            if (lesson->classifier == i) {
                count_answer(tallies, lesson->class, lesson->answer);
            }
        }
        print_line("%s, on %s:", list->items[i].name, lessons->file);
        print_tallies(&list->items[i].classes, tallies, "rows");
        for (const struct lesson *lesson = lessons->items; lesson < end; lesson++) {
            if (lesson->classifier == i && lesson->answer != lesson->class) {
                print_miss(lessons, lesson);
            }
        }
    }
}
