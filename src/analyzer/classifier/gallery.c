#include "analyzer/classifier/gallery.h"

#include "analyzer/classifier/example_writer.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_LENGTH = 12 };

struct gallery_request {
    const char *zone, *class, *name, *to;
    json_int_t review_id; // of an item in the review queue, or 0
    json_t *from, *reply;
    struct review_queue *review_queue;
    const struct classifier_settings *classifier;
};

static json_t *patch_json(const struct zone_patch *patch)
{
    return json_from_bytes(patch, sizeof *patch);
}

static int find_class(const struct gallery_request *asked, const char *name, struct error *error)
{
    const int class = classifier_find_class(asked->classifier, name);
    if (class < 0) {
        error_set(error, EX_USAGE, "the zone \"%s\" has no class \"%.64s\"", asked->zone, name);
    }
    return class;
}

static bool find_review_item(const struct gallery_request *asked, struct review_item *item,
                             struct error *error)
{
    for (int age = 0; age < REVIEW_QUEUE_LENGTH; age++) {
        if (review_queue_get(asked->review_queue, age, item) &&
            item->id == (uint64_t)asked->review_id &&
            classifier_takes(asked->classifier, item->zone)) {
            return true;
        }
    }
    return error_set(error, EX_TEMPFAIL, "that moment is no longer kept");
}

static bool teach(struct gallery_request *asked, struct error *error)
{
    struct review_item item;
    struct new_example example = {.class = find_class(asked, asked->class, error),
                                  .patch = &item.patch};
    if (example.class < 0 || !find_review_item(asked, &item, error)) {
        return false;
    }
    example_writer_name(&example, NULL, item.zone);
    if (!example_writer_add(asked->classifier, 1, &example, 1, &(struct example_counts){0},
                            error)) {
        return false;
    }
    review_queue_remove(asked->review_queue, asked->review_id);
    return true;
}

static bool dismiss(struct gallery_request *asked, struct error *error)
{
    (void)error;
    review_queue_remove(asked->review_queue, asked->review_id);
    return true;
}

static bool relabel(struct gallery_request *asked, struct error *error)
{
    const struct classifier_settings *classifier = asked->classifier;
    const int class = find_class(asked, asked->class, error);
    const int to = asked->to ? find_class(asked, asked->to, error) : class;
    if (class < 0 || to < 0 || !examples_check_format(classifier, error)) {
        return false;
    }
    if (!examples_allow_name(asked->name)) {
        return error_set(error, EX_USAGE, "that is not an example's name");
    }
    char path[PATH_MAX], folder[PATH_MAX], target[PATH_MAX];
    examples_path(classifier, class, asked->name, path);
    examples_path(classifier, to, "", folder);
    examples_path(classifier, to, asked->name, target);
    bool done;
    if (asked->to) {
        done = example_writer_make_folder(classifier, folder) &&
               renameat2(AT_FDCWD, path, AT_FDCWD, target, RENAME_NOREPLACE) == 0;
    } else {
        done = unlink(path) == 0;
    }
    if (!done) {
        return error_set(error, errno == ENOENT ? EX_TEMPFAIL : EX_CANTCREAT,
                         "cannot change the example %s: %s", asked->name, strerror(errno));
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

static json_t *review_queue_json(const struct gallery_request *asked)
{
    json_t *items = json_array();
    struct review_item item;
    for (int age = 0; age < REVIEW_QUEUE_LENGTH; age++) {
        if (review_queue_get(asked->review_queue, age, &item) &&
            classifier_takes(asked->classifier, item.zone)) {
            json_array_append_new(items, json_pack("{sI ss sf ss so}", "id", (json_int_t)item.id,
                                                   "zone", item.zone, "time", item.time, "reason",
                                                   item.reason, "patch", patch_json(&item.patch)));
        }
    }
    return items;
}

static bool list(struct gallery_request *asked, struct error *error)
{
    struct example_listing *listing = malloc(sizeof *listing);
    if (!listing) {
        return error_no_memory(error);
    }
    json_t *classes = json_array();
    listing->classifier = asked->classifier;
    for (listing->class = 0; listing->class < asked->classifier->classes.count; listing->class ++) {
        if (classifier_is_blinking(asked->classifier, listing->class)) {
            continue;
        }
        const json_t *from =
            json_object_get(asked->from, asked->classifier->classes.items[listing->class]);
        listing->count = 0;
        json_array_append_new(classes, page_json(listing, json_integer_value(from)));
    }
    free(listing);
    json_object_set_new(asked->reply, "classes", classes);
    json_object_set_new(asked->reply, "doubts", review_queue_json(asked));
    return true;
}

static const struct {
    const char *name;
    bool (*run)(struct gallery_request *asked, struct error *error);
} commands[] = {{"examples", list}, {"relabel", relabel}, {"dismiss", dismiss}, {"teach", teach}};

json_t *gallery_answer(const struct classifier_list *classifiers, struct review_queue *review_queue,
                       json_t *request, struct error *error)
{
    struct gallery_request asked = {.class = "", .name = "", .review_queue = review_queue};
    const char *command = "";
    if (json_unpack(request, "{ss ss s?s s?s s?s s?I s?o}", "command", &command, "zone",
                    &asked.zone, "class", &asked.class, "name", &asked.name, "to", &asked.to,
                    "doubt", &asked.review_id, "from", &asked.from) != 0) {
        error_set(error, EX_USAGE, "the request lacks its zone; load the page again");
        return NULL;
    }
    const int classifier = classifier_of(classifiers, asked.zone);
    if (classifier < 0) {
        error_set(error, EX_USAGE, "no zone \"%.64s\" has a classifier", asked.zone);
        return NULL;
    }
    asked.classifier = &classifiers->items[classifier];
    asked.reply = json_object();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i].name, command) == 0 && !commands[i].run(&asked, error)) {
            json_decref(asked.reply);
            return NULL;
        }
    }
    return asked.reply;
}
