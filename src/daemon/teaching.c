#include "daemon/teaching.h"

#include "analyzer/classifier/example_writer.h"
#include "base/file.h"
#include "daemon/control.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_LENGTH = 12 };

// A request, with copies of what a reload could take away.
struct teaching {
    const char *zone, *class, *name, *to;
    json_int_t review_id; // of an item in the review queue, or 0
    json_t *from, *reply;
    struct review_queue *review_queue;
    struct classifier_settings classifier;
    struct zone_patch patch;
    struct error no_patch; // its code is 0 if there is one
};

static bool find_patch(const struct instance *running, const char *zone, struct zone_patch *patch,
                       struct error *error)
{
    const struct schema *schema = &running->config->schema;
    if (!zone || schema_find_class(schema, zone) < 0) {
        return error_set(error, EX_CONFIG, "the daemon has no classifier for this zone; reload it");
    }
    struct classifiers *classifiers =
        analyzers_resources(running->camera.analyzers, &classes_analyzer);
    if (!classifiers_latest(classifiers, schema_find_zone(schema, zone), patch)) {
        return error_set(error, EX_UNAVAILABLE,
                         "the daemon has no frame to teach from; see `camstat status`");
    }
    return true;
}

static json_t *patch_json(const struct zone_patch *patch)
{
    char digits[2 * sizeof *patch + 1];
    for (size_t i = 0; i < sizeof *patch; i++) {
        sprintf(digits + 2 * i, "%02x", patch->pixels[i / 3][i % 3]);
    }
    return json_string(digits);
}

static int find_class(const struct teaching *teaching, const char *name, struct error *error)
{
    const int class = classifier_find_class(&teaching->classifier, name);
    if (class < 0) {
        error_set(error, EX_USAGE, "the zone \"%s\" has no class \"%.64s\"", teaching->zone, name);
    }
    return class;
}

static bool find_review_item(const struct teaching *teaching, struct review_item *item,
                             struct error *error)
{
    for (int age = 0; age < REVIEW_QUEUE_LENGTH; age++) {
        if (review_queue_get(teaching->review_queue, age, item) &&
            item->id == (uint64_t)teaching->review_id &&
            classifier_takes(&teaching->classifier, item->zone)) {
            return true;
        }
    }
    return error_set(error, EX_TEMPFAIL, "that moment is no longer kept");
}

static bool teach(struct teaching *teaching, struct error *error)
{
    struct review_item item;
    struct new_example example = {.class = find_class(teaching, teaching->class, error),
                                  .patch = teaching->review_id ? &item.patch : &teaching->patch};
    if (example.class < 0 || (teaching->review_id && !find_review_item(teaching, &item, error))) {
        return false;
    }
    if (!teaching->review_id && teaching->no_patch.code) {
        *error = teaching->no_patch;
        return false;
    }
    example_writer_name(&example, NULL, teaching->review_id ? item.zone : teaching->zone);
    if (!example_writer_add(&teaching->classifier, 1, &example, 1, &(struct example_counts){0},
                            error)) {
        return false;
    }
    review_queue_remove(teaching->review_queue, teaching->review_id);
    return true;
}

static bool dismiss(struct teaching *teaching, struct error *error)
{
    (void)error;
    review_queue_remove(teaching->review_queue, teaching->review_id);
    return true;
}

static bool relabel(struct teaching *teaching, struct error *error)
{
    const struct classifier_settings *classifier = &teaching->classifier;
    const int class = find_class(teaching, teaching->class, error);
    const int to = teaching->to ? find_class(teaching, teaching->to, error) : class;
    if (class < 0 || to < 0 || !examples_check_format(classifier, error)) {
        return false;
    }
    if (!examples_allow_name(teaching->name)) {
        return error_set(error, EX_USAGE, "that is not an example's name");
    }
    char path[PATH_MAX], folder[PATH_MAX], target[PATH_MAX];
    examples_path(classifier, class, teaching->name, path);
    examples_path(classifier, to, "", folder);
    examples_path(classifier, to, teaching->name, target);
    bool done;
    if (teaching->to) {
        done = example_writer_make_folder(classifier, folder) &&
               renameat2(AT_FDCWD, path, AT_FDCWD, target, RENAME_NOREPLACE) == 0;
    } else {
        done = unlink(path) == 0;
    }
    if (!done) {
        return error_set(error, errno == ENOENT ? EX_TEMPFAIL : EX_CANTCREAT,
                         "cannot change the example %s: %s", teaching->name, strerror(errno));
    }
    file_sync(folder);
    return true;
}

struct listed_example {
    double time;
    char name[EXAMPLE_NAME_SIZE];
};

struct example_listing {
    const struct classifier_settings *classifier;
    int class, count;
    struct listed_example items[MAX_EXAMPLES];
};

static void list_example(void *context, const char *name)
{
    struct example_listing *listing = context;
    char path[PATH_MAX];
    struct stat status;
    examples_path(listing->classifier, listing->class, name, path);
    if (listing->count < MAX_EXAMPLES && stat(path, &status) == 0) {
        struct listed_example *item = &listing->items[listing->count++];
        item->time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
        snprintf(item->name, sizeof item->name, "%s", name);
    }
}

static int newest_first(const void *first, const void *second)
{
    const struct listed_example *a = first, *b = second;
    if (a->time == b->time) {
        return strcmp(a->name, b->name);
    }
    return a->time < b->time ? 1 : -1;
}

// A damaged example has no patch, and can still be deleted.
static json_t *page_json(struct example_listing *listing, json_int_t from)
{
    examples_list(listing->classifier, listing->class, list_example, listing);
    qsort(listing->items, listing->count, sizeof *listing->items, newest_first);
    const int first = (int)CLAMP(from, 0, MAX(listing->count - 1, 0)) / PAGE_LENGTH * PAGE_LENGTH;
    json_t *items = json_array();
    for (int i = first; i < MIN(first + PAGE_LENGTH, listing->count); i++) {
        char path[PATH_MAX];
        struct zone_patch patch;
        examples_path(listing->classifier, listing->class, listing->items[i].name, path);
        const bool read = example_file_read(path, &patch, &(struct error){0});
        json_array_append_new(items,
                              json_pack("{so so*}", "name", json_from_text(listing->items[i].name),
                                        "patch", read ? patch_json(&patch) : NULL));
    }
    return json_pack("{ss si si si so}", "name", listing->classifier->classes.items[listing->class],
                     "count", listing->count, "from", first, "page", PAGE_LENGTH, "items", items);
}

static json_t *review_queue_json(const struct teaching *teaching)
{
    json_t *items = json_array();
    struct review_item item;
    for (int age = 0; age < REVIEW_QUEUE_LENGTH; age++) {
        if (review_queue_get(teaching->review_queue, age, &item) &&
            classifier_takes(&teaching->classifier, item.zone)) {
            json_array_append_new(items, json_pack("{sI ss sf ss so}", "id", (json_int_t)item.id,
                                                   "zone", item.zone, "time", item.time, "reason",
                                                   item.reason, "patch", patch_json(&item.patch)));
        }
    }
    return items;
}

static bool list(struct teaching *teaching, struct error *error)
{
    struct example_listing *listing = malloc(sizeof *listing);
    if (!listing) {
        return error_no_memory(error);
    }
    json_t *classes = json_array();
    listing->classifier = &teaching->classifier;
    for (listing->class = 0; listing->class < teaching->classifier.classes.count;
         listing->class ++) {
        const json_t *from =
            json_object_get(teaching->from, teaching->classifier.classes.items[listing->class]);
        listing->count = 0;
        json_array_append_new(classes, page_json(listing, json_integer_value(from)));
    }
    free(listing);
    json_object_set_new(teaching->reply, "classes", classes);
    json_object_set_new(teaching->reply, "doubts", review_queue_json(teaching));
    return true;
}

static bool look_up(struct teaching *teaching, struct daemon_context *context,
                    const struct instance *running, struct error *error)
{
    pthread_mutex_lock(&context->lock);
    const struct config *config = running->config;
    const bool judged = schema_find_class(&config->schema, teaching->zone) >= 0;
    if (judged) {
        const struct classifier_list *list = &config->camera.analyzers.classes.classifiers;
        teaching->classifier = list->items[classifier_of(list, teaching->zone)];
        find_patch(running, teaching->zone, &teaching->patch, &teaching->no_patch);
    }
    pthread_mutex_unlock(&context->lock);
    if (!judged) {
        return error_set(error, EX_USAGE, "no zone \"%.64s\" has a classifier", teaching->zone);
    }
    return true;
}

static json_t *answer(struct daemon_context *context, const struct instance *running,
                      json_t *request, bool (*run)(struct teaching *teaching, struct error *error))
{
    struct teaching teaching = {.class = "", .name = "", .review_queue = context->review_queue};
    if (json_unpack(request, "{ss s?s s?s s?s s?I s?o}", "zone", &teaching.zone, "class",
                    &teaching.class, "name", &teaching.name, "to", &teaching.to, "doubt",
                    &teaching.review_id, "from", &teaching.from) != 0) {
        return control_refusal(EX_USAGE, "the request lacks its zone; load the page again");
    }
    struct error error;
    teaching.reply = json_object();
    if (look_up(&teaching, context, running, &error) && run(&teaching, &error)) {
        return teaching.reply;
    }
    json_decref(teaching.reply);
    return control_refusal(error.code, "%s", error.message);
}

json_t *teaching_patch(struct daemon_context *context, const struct instance *running,
                       json_t *request)
{
    const char *zone = json_string_value(json_object_get(request, "zone"));
    struct zone_patch patch = {0};
    struct error error;
    pthread_mutex_lock(&context->lock);
    const bool found = find_patch(running, zone, &patch, &error);
    pthread_mutex_unlock(&context->lock);
    if (!found) {
        return control_refusal(error.code, "%s", error.message);
    }
    return json_pack("{so}", "patch", patch_json(&patch));
}

json_t *teaching_teach(struct daemon_context *context, const struct instance *running,
                       json_t *request)
{
    return answer(context, running, request, teach);
}

json_t *teaching_dismiss(struct daemon_context *context, const struct instance *running,
                         json_t *request)
{
    return answer(context, running, request, dismiss);
}

json_t *teaching_list(struct daemon_context *context, const struct instance *running,
                      json_t *request)
{
    return answer(context, running, request, list);
}

json_t *teaching_relabel(struct daemon_context *context, const struct instance *running,
                         json_t *request)
{
    return answer(context, running, request, relabel);
}
