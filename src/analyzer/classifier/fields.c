#include "analyzer/classifier/fields.h"

#include <fnmatch.h>
#include <stdio.h>

static const struct event_field class_event_fields[] = {
    {"zone", EVENT_NAME},
    {"class", EVENT_NAME},
};
static const struct event_type class_event = {"class", EVENT_FIELDS(class_event_fields)};

// Each zone has a copy of it, under the zone's name.
static const struct field class_field = {.prometheus = "class",
                                         .kind = VALUE_LABEL,
                                         .label_key = "class",
                                         .subject = "zone",
                                         .event = &class_event};

// Each class has a copy of it, under the class's name.
static const struct field count_field = {.prometheus = "classifier_zones",
                                         .whole = true,
                                         .headline = true,
                                         .subject = "classifier",
                                         .name_key = "class"};

static const struct field confidence_field = {"confidence", "Confidence", NULL,
                                              .prometheus = "class_confidence"};

// What one classifier's values point to.
struct classifier_fields {
    const char *labels[MAX_CLASSES + 1];
    struct field counts[MAX_CLASSES + 1];
};

static bool check_patterns(const struct zone_patterns *patterns, const struct schema *schema,
                           const char *key, struct option_problem *problem)
{
    for (int i = 0; i < patterns->count; i++) {
        int zone = 0;
        while (zone < schema->zone_count &&
               fnmatch(patterns->items[i], schema->zones[zone].name, 0) != 0) {
            zone++;
        }
        if (zone == schema->zone_count) {
            return option_refuse(problem, key,
                                 "\"%s\" names no zone; add one to `zones`, or correct it",
                                 patterns->items[i]);
        }
    }
    return true;
}

static bool check_classifier(const struct classifier_list *list, int index,
                             const struct schema *schema, struct option_problem *problem)
{
    const struct classifier_settings *classifier = &list->items[index];
    char key[32];
    snprintf(key, sizeof key, "classifiers.[%d].zones", index);
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const char *name = schema->zones[zone].name;
        const int first = classifier_of(list, name);
        if (first != index && classifier_takes(classifier, name)) {
            return option_refuse(problem, key,
                                 "the zone \"%s\" has the classifier \"%s\" already; draw another "
                                 "zone for a second classifier",
                                 name, list->items[first].name);
        }
    }
    return check_patterns(&classifier->zones, schema, key, problem);
}

static void describe_counts(const struct classifier_settings *classifier,
                            struct classifier_fields *fields, struct schema *schema)
{
    const int class_count = classifier->classes.count;
    for (int i = 0; i < class_count; i++) {
        fields->labels[i] = classifier->classes.items[i];
    }
    for (int i = 0; i <= class_count; i++) {
        struct field *count = &fields->counts[i];
        *count = count_field;
        count->original = &count_field;
        count->name = i < class_count ? fields->labels[i] : "unknown";
        count->title = count->name;
        count->undecided = &fields->counts[class_count];
    }
    schema_add_item(schema, "classifiers", classifier->name, fields->counts, class_count + 1);
}

static void describe_zone(int zone, const char *const *labels, struct schema *schema)
{
    struct field *class = schema_copy_field(schema, &class_field, schema->zones[zone].name);
    if (!class) {
        return;
    }
    class->title = class->name;
    class->labels = labels;
    schema_add(schema, WHOLE_FRAME, "classes", class, 0);
    schema_add(schema, zone, "", &confidence_field, 0);
}

bool class_fields_describe(const struct classifier_list *classifiers, struct schema *schema,
                           struct option_problem *problem)
{
    struct classifier_fields *fields =
        arena_alloc(&schema->arena, classifiers->count * sizeof *fields);
    if (!fields) {
        return option_refuse(problem, "classifiers", "memory is short");
    }
    for (int i = 0; i < classifiers->count; i++) {
        if (!check_classifier(classifiers, i, schema, problem)) {
            return false;
        }
        describe_counts(&classifiers->items[i], &fields[i], schema);
    }
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const int classifier = classifier_of(classifiers, schema->zones[zone].name);
        if (classifier >= 0) {
            describe_zone(zone, fields[classifier].labels, schema);
        }
    }
    return true;
}

bool class_fields_is_class(const struct field *field)
{
    return field->original == &class_field;
}

int class_fields_first_count(const struct schema *schema, const char *classifier)
{
    return schema_index(schema, &count_field, WHOLE_FRAME, classifier);
}

int class_fields_confidence(const struct schema *schema, int zone)
{
    return schema_index(schema, &confidence_field, zone, NULL);
}
