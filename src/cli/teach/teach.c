#include "analyzer/classifier/example_writer.h"
#include "analyzer/classifier/unused_examples.h"
#include "base/url.h"
#include "cli/command.h"
#include "cli/teach/gather.h"
#include "cli/teach/review.h"

#include <stdlib.h>
#include <string.h>

enum { FLAG_LABELS, FLAG_TEST };

static bool check_usage(const struct invocation *invocation, const struct config *config,
                        struct error *error)
{
    const bool has_operands = invocation->operand_count > 0;
    const bool has_labels = invocation->flags[FLAG_LABELS];
    const bool has_test = invocation->flags[FLAG_TEST];
    if ((has_operands && (has_labels || has_test)) || (has_labels && has_test)) {
        return error_set(error, EX_USAGE, "give only one of ZONE CLASS, --labels and --test");
    }
    if (invocation->operand_count == 1) {
        return error_set(error, EX_USAGE,
                         "give the class after the zone, as in `camstat teach gate open`");
    }
    if (config->camera.analyzers.classes.classifiers.count == 0) {
        return error_set(error, EX_CONFIG,
                         "there is nothing to teach; give -c a configuration with `classifiers`");
    }
    return true;
}

static bool read_lessons(struct lessons *lessons, const struct invocation *invocation,
                         struct error *error)
{
    const char *file = invocation->flags[FLAG_TEST];
    if (!file) {
        file = invocation->flags[FLAG_LABELS];
    }
    if (file) {
        return lessons_add_file(lessons, file, error) && gather_from_pictures(lessons, error);
    }
    if (invocation->operand_count == 0) {
        return true;
    }
    const char *zones = invocation->operands[0];
    const char *class = invocation->operands[1];
    if (invocation->operand_count == 2) {
        return lessons_add(lessons, NULL, 0, zones, class, error) &&
               gather_from_daemon(lessons, error);
    }
    for (int i = 2; i < invocation->operand_count; i++) {
        if (!lessons_add(lessons, invocation->operands[i], 0, zones, class, error)) {
            return false;
        }
    }
    return gather_from_pictures(lessons, error);
}

static bool name_examples(const struct lessons *lessons, struct new_example *examples,
                          struct error *error)
{
    for (int i = 0; i < lessons->count; i++) {
        const struct lesson *lesson = &lessons->items[i];
        examples[i] =
            (struct new_example){lesson->classifier, lesson->class, .patch = &lesson->patch};
        char picture[PATH_MAX] = "";
        if (lesson->picture) {
            url_public(lesson->picture, picture, sizeof picture);
        }
        example_writer_name(&examples[i], lesson->picture ? picture : NULL,
                            lessons->config->schema.zones[lesson->zone].name);
        for (int earlier = 0; earlier < i; earlier++) {
            if (examples[earlier].class != lesson->class &&
                strcmp(examples[earlier].name, examples[i].name) == 0) {
                error_set(error, EX_DATAERR,
                          "line %d gives this picture and zone another class; keep one",
                          lessons->items[earlier].line);
                return lessons_blame(lessons, lesson->line, error);
            }
        }
    }
    return true;
}

static void print_tally(const struct example_counts *tally, const char *classifier)
{
    printf("added %d example%s to %s", tally->added, tally->added == 1 ? "" : "s", classifier);
    if (tally->moved > 0) {
        printf("; %d had another class before", tally->moved);
    }
    if (tally->known > 0) {
        printf("; it had %d already", tally->known);
    }
    putchar('\n');
}

static bool store_lessons(const struct lessons *lessons, struct error *error)
{
    const struct classifier_list *list = &lessons->config->camera.analyzers.classes.classifiers;
    struct example_counts tallies[MAX_CLASSIFIERS];
    struct new_example *examples = calloc(lessons->count, sizeof *examples);
    if (!examples) {
        return error_no_memory(error);
    }
    const bool stored =
        name_examples(lessons, examples, error) &&
        example_writer_add(list->items, list->count, examples, lessons->count, tallies, error);
    for (int i = 0; stored && i < list->count; i++) {
        if (lessons_concern(lessons, i)) {
            print_tally(&tallies[i], list->items[i].name);
        }
    }
    free(examples);
    return stored;
}

// With no lessons, it only reviews.
static bool learn(const struct lessons *lessons, struct error *error)
{
    const struct classifier_list *list = &lessons->config->camera.analyzers.classes.classifiers;
    if (lessons->count > 0 && !store_lessons(lessons, error)) {
        return false;
    }
    for (int i = 0; i < list->count; i++) {
        const bool wanted = lessons->count == 0 || lessons_concern(lessons, i);
        if (wanted && !review_examples(&list->items[i], error)) {
            return false;
        }
    }
    unused_examples_report(list);
    return true;
}

static bool teach(const struct invocation *invocation, const struct config *config,
                  struct error *error)
{
    struct lessons lessons = {.config = config};
    bool done = check_usage(invocation, config, error) && read_lessons(&lessons, invocation, error);
    if (done && invocation->flags[FLAG_TEST]) {
        review_answers(&lessons);
    } else if (done) {
        done = learn(&lessons, error);
        folder_mark(&config->folder);
    }
    lessons_free(&lessons);
    return done;
}

const struct subcommand teach_command = {
    .name = "teach",
    .operands = "[ZONE CLASS [PICTURE...]]",
    .help = "Add examples of a class, from pictures or the running daemon; or review them.",
    .max_operands = INT_MAX,
    .flags =
        {
            [FLAG_LABELS] = {"labels", "FILE.csv",
                             "Add an example for each row of file,zone,class."},
            [FLAG_TEST] = {"test", "FILE.csv", "Add nothing, and score such rows."},
        },
    .run = teach,
};
