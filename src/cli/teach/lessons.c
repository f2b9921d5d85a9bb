#include "cli/teach/lessons.h"

#include "base/file.h"
#include "base/spelling.h"
#include "base/text.h"
#include "cli/teach/labels.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct classifier_settings *lesson_classifier(const struct lessons *lessons,
                                                    const struct lesson *lesson)
{
    return &lessons->config->camera.analyzers.classes.classifiers.items[lesson->classifier];
}

bool lessons_concern(const struct lessons *lessons, int classifier)
{
    for (int i = 0; i < lessons->count; i++) {
        if (lessons->items[i].classifier == classifier) {
            return true;
        }
    }
    return false;
}

bool lessons_blame(const struct lessons *lessons, int line, struct error *error)
{
    if (line > 0) {
        error_prefix(error, "%s: line %d", lessons->file, line);
    }
    return false;
}

static int refusal_code(const struct lessons *lessons)
{
    return lessons->file ? EX_DATAERR : EX_USAGE;
}

static bool refuse_zone(const struct lessons *lessons, const char *name, struct error *error)
{
    const struct schema *schema = &lessons->config->schema;
    const char *nearest = schema->zones[0].name;
    for (int zone = 0; zone < schema->zone_count; zone++) {
        const char *other = schema->zones[zone].name;
        if (spelling_distance(name, other) < spelling_distance(name, nearest)) {
            nearest = other;
        }
    }
    if (fnmatch(name, nearest, FNM_CASEFOLD) == 0) {
        return error_set(error, refusal_code(lessons),
                         "the zone \"%s\" has no classifier; add it to the `zones` of one",
                         nearest);
    }
    return error_set(error, refusal_code(lessons),
                     "there is no zone \"%.100s\"; the nearest is \"%s\"", name, nearest);
}

static bool refuse_class(const struct lessons *lessons, const struct lesson *lesson,
                         const char *name, struct error *error)
{
    const struct class_names *classes = &lesson_classifier(lessons, lesson)->classes;
    char list[sizeof error->message];
    struct text text = text_over(list, sizeof list);
    for (int i = 0; i < classes->count; i++) {
        if (i > 0) {
            text_add(&text, ", ");
        }
        text_printf(&text, "%s", classes->items[i]);
    }
    return error_set(error, refusal_code(lessons),
                     "the zone \"%s\" has no class \"%.100s\"; its classes are %s",
                     lessons->config->schema.zones[lesson->zone].name, name, list);
}

static bool append(struct lessons *lessons, struct lesson *lesson, const char *picture,
                   struct error *error)
{
    if (lessons->count == lessons->capacity) {
        const int capacity = 2 * lessons->capacity + 1;
        struct lesson *items = reallocarray(lessons->items, capacity, sizeof *items);
        if (!items) {
            return error_no_memory(error);
        }
        lessons->items = items;
        lessons->capacity = capacity;
    }
    if (picture && !(lesson->picture = strdup(picture))) {
        return error_no_memory(error);
    }
    lessons->items[lessons->count++] = *lesson;
    return true;
}

// `flags` are for fnmatch().
static bool add_matching(struct lessons *lessons, const char *picture, int line, const char *zones,
                         int flags, const char *class, struct error *error)
{
    const struct config *config = lessons->config;
    for (int zone = 0; zone < config->schema.zone_count; zone++) {
        const char *name = config->schema.zones[zone].name;
        const int classifier = classifier_of(&config->camera.analyzers.classes.classifiers, name);
        if (classifier < 0 || fnmatch(zones, name, flags) != 0) {
            continue;
        }
        struct lesson lesson = {.line = line, .zone = zone, .classifier = classifier};
        lesson.class = classifier_find_class(lesson_classifier(lessons, &lesson), class);
        if (lesson.class < 0) {
            return refuse_class(lessons, &lesson, class, error);
        }
        if (!append(lessons, &lesson, picture, error)) {
            return false;
        }
    }
    return true;
}

bool lessons_add(struct lessons *lessons, const char *picture, int line, const char *zones,
                 const char *class, struct error *error)
{
    // Two zones may differ only in their letter case, so an exact match comes first.
    static const int flags[] = {0, FNM_CASEFOLD};
    const int before = lessons->count;
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (!add_matching(lessons, picture, line, zones, flags[i], class, error)) {
            return false;
        }
        if (lessons->count > before) {
            return true;
        }
    }
    return refuse_zone(lessons, zones, error);
}

// A relative path starts at the labels file's folder. One written on Windows has backslashes.
static void find_picture(const char *file, const char *picture, char path[PATH_MAX])
{
    const char *slash = strrchr(file, '/');
    const char *folder = slash ? file : "./";
    int length = 0;
    if (picture[0] != '/') {
        length = (int)(strrchr(folder, '/') + 1 - folder);
    }
    snprintf(path, PATH_MAX, "%.*s%s", length, folder, picture);
    if (access(path, F_OK) != 0) {
        for (char *c = path; (c = strchr(c, '\\'));) {
            *c = '/';
        }
    }
}

static bool read_labels(struct labels *labels, const char *path, struct error *error)
{
    char *bytes = malloc(LABELS_MAX_BYTES);
    if (!bytes) {
        return error_no_memory(error);
    }
    const ssize_t size = file_read(path, bytes, LABELS_MAX_BYTES);
    bool parsed = false;
    if (size < 0) {
        error_set(error, EX_NOINPUT,
                  "cannot read %s: %s; give a CSV file with rows of file,zone,class", path,
                  strerror(errno));
    } else if (labels_parse(labels, bytes, size, error)) {
        parsed = true;
    } else {
        error_prefix(error, "%s", path);
    }
    free(bytes);
    return parsed;
}

bool lessons_add_file(struct lessons *lessons, const char *path, struct error *error)
{
    lessons->file = path;
    struct labels labels = {0};
    bool added = read_labels(&labels, path, error);
    for (int i = 0; added && i < labels.count; i++) {
        const struct label *label = &labels.items[i];
        char picture[PATH_MAX];
        find_picture(path, label->picture, picture);
        added = lessons_add(lessons, picture, label->line, label->zone, label->class, error);
        if (!added) {
            lessons_blame(lessons, label->line, error);
        }
    }
    labels_free(&labels);
    return added;
}

void lessons_free(struct lessons *lessons)
{
    for (int i = 0; i < lessons->count; i++) {
        free(lessons->items[i].picture);
    }
    free(lessons->items);
}
