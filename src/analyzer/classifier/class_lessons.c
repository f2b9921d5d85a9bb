#include "analyzer/classifier/class_lessons.h"

#include "analyzer/classifier/example_writer.h"
#include "analyzer/classifier/fields.h"
#include "base/text.h"
#include "base/url.h"

#include <stdlib.h>
#include <string.h>

static const struct classifier_list *classifiers_in(const void *settings)
{
    return &((const struct classes_settings *)settings)->classifiers;
}

const char *class_lessons_zone(const struct learner_context *context, const struct lesson *lesson)
{
    return context->schema->values[lesson->index].field->name;
}

int class_lessons_classifier(const struct learner_context *context, const struct lesson *lesson)
{
    return classifier_of(classifiers_in(context->settings), class_lessons_zone(context, lesson));
}

bool class_lessons_concern(const struct learner_context *context, const struct lesson *lessons,
                           int count, int classifier)
{
    for (int i = 0; i < count; i++) {
        if (class_lessons_classifier(context, &lessons[i]) == classifier) {
            return true;
        }
    }
    return false;
}

const char *class_lessons_folder(const void *settings, int item)
{
    return classifiers_in(settings)->items[item].examples;
}

bool class_lessons_name(const struct schema *schema, int index, char name[SCHEMA_PATH_SIZE])
{
    const struct field *field = schema->values[index].field;
    if (!class_fields_is_class(field)) {
        return false;
    }
    snprintf(name, SCHEMA_PATH_SIZE, "%s", field->name);
    return true;
}

bool class_lessons_parse(const struct learner_context *context, const char *value,
                         struct lesson *lesson, struct error *error)
{
    const struct classifier_settings *classifier =
        &classifiers_in(context->settings)->items[class_lessons_classifier(context, lesson)];
    lesson->truth = classifier_find_class(classifier, value);
    if (lesson->truth >= 0 && classifier_is_blinking(classifier, (int)lesson->truth)) {
        return error_set(
            error, EX_USAGE,
            "no single picture shows \"%s\"; teach the two classes that it blinks between", value);
    }
    if (lesson->truth >= 0) {
        return true;
    }
    char list[sizeof error->message];
    struct text text = text_over(list, sizeof list);
    for (int i = 0; i < classifier->classes.count; i++) {
        if (i > 0) {
            text_add(&text, ", ");
        }
        text_add(&text, classifier->classes.items[i]);
    }
    return error_set(error, EX_USAGE, "the zone \"%s\" has no class \"%.100s\"; its classes are %s",
                     class_lessons_zone(context, lesson), value, list);
}

static bool name_examples(const struct learner_context *context, const struct lesson *lessons,
                          int count, struct new_example *examples, struct error *error)
{
    for (int i = 0; i < count; i++) {
        const struct lesson *lesson = &lessons[i];
        examples[i] = (struct new_example){class_lessons_classifier(context, lesson),
                                           (int)lesson->truth, .patch = lesson->sample};
        char picture[PATH_MAX] = "";
        if (lesson->picture) {
            url_public(lesson->picture, picture, sizeof picture);
        }
        example_writer_name(&examples[i], lesson->picture ? picture : NULL,
                            class_lessons_zone(context, lesson));
        // Only a labels file can give two classes.
        for (int earlier = 0; earlier < i; earlier++) {
            if (examples[earlier].class != examples[i].class &&
                strcmp(examples[earlier].name, examples[i].name) == 0) {
                return error_set(
                    error, EX_DATAERR,
                    "%s: line %d: line %d gives this picture and zone another class; keep one",
                    context->labels_file, lesson->line, lessons[earlier].line);
            }
        }
    }
    return true;
}

static void say_counts(const struct learner_context *context, const struct example_counts *counts,
                       const char *classifier)
{
    char line[256];
    struct text text = text_over(line, sizeof line);
    text_printf(&text, "added %d example%s to %s", counts->added, counts->added == 1 ? "" : "s",
                classifier);
    if (counts->moved > 0) {
        text_printf(&text, "; %d had another class before", counts->moved);
    }
    if (counts->known > 0) {
        text_printf(&text, "; it had %d already", counts->known);
    }
    learner_say(context, "%s", line);
}

bool class_lessons_learn(const struct learner_context *context, const struct lesson *lessons,
                         int count, struct error *error)
{
    const struct classifier_list *list = classifiers_in(context->settings);
    struct example_counts counts[MAX_CLASSIFIERS];
    struct new_example *examples = calloc(count, sizeof *examples);
    if (!examples) {
        return error_no_memory(error);
    }
    const bool stored =
        name_examples(context, lessons, count, examples, error) &&
        example_writer_add(list->items, list->count, examples, count, counts, error);
    for (int i = 0; stored && i < list->count; i++) {
        if (class_lessons_concern(context, lessons, count, i)) {
            say_counts(context, &counts[i], list->items[i].name);
        }
    }
    free(examples);
    return stored;
}
