#include "analyzer/classifier/examples.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const float view_contrasts[EXAMPLE_VIEWS] = {1, 0.55F, 1.4F};

void examples_path(const struct classifier_settings *classifier, int class, const char *name,
                   char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s%s%s", classifier->examples, classifier->classes.items[class],
             *name ? "/" : "", name);
}

bool examples_check_format(const struct classifier_settings *classifier, struct error *error)
{
    if (!classifier->examples[0]) {
        return error_set(error, EX_CONFIG,
                         "there is no state folder for the examples of \"%s\"; give it `examples`",
                         classifier->name);
    }
    char path[PATH_MAX], text[256] = "";
    snprintf(path, sizeof path, "%s/" EXAMPLES_FORMAT_FILE, classifier->examples);
    const size_t version_at = strcspn(EXAMPLES_FORMAT, "0123456789");
    const bool has_version = file_read(path, text, sizeof text - 1) > 0 &&
                             strncmp(text, EXAMPLES_FORMAT, version_at) == 0;
    return !has_version || strtol(text + version_at, NULL, 10) <= 1 ||
           error_set(error, EX_DATAERR,
                     "the examples in %s are from a later camstat; upgrade, or give \"%s\" another "
                     "folder",
                     classifier->examples, classifier->name);
}

// Hidden files are drafts, or what another system has left.
bool examples_allow_name(const char *name)
{
    const char *ending = strrchr(name, '.');
    return name[0] != '.' && ending && strcasecmp(ending, ".png") == 0 && !strchr(name, '/');
}

static int is_example(const struct dirent *entry)
{
    return examples_allow_name(entry->d_name);
}

int examples_list(const struct classifier_settings *classifier, int class,
                  void (*visit)(void *context, const char *name), void *context)
{
    char path[PATH_MAX];
    examples_path(classifier, class, "", path);
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_example, alphasort);
    for (int i = 0; i < count; i++) {
        if (visit) {
            visit(context, entries[i]->d_name);
        }
        free(entries[i]);
    }
    free(entries);
    return count;
}

int examples_count(const struct classifier_settings *classifier)
{
    int total = 0;
    for (int class = 0; class < classifier->classes.count; class ++) {
        const int count = examples_list(classifier, class, NULL, NULL);
        total += MAX(count, 0);
    }
    return total;
}

uint64_t examples_stamp(const struct classifier_settings *classifier)
{
    uint64_t stamp = HASH_START;
    for (int class = 0; class < classifier->classes.count; class ++) {
        char path[PATH_MAX];
        examples_path(classifier, class, "", path);
        struct stat status = {0};
        stat(path, &status);
        stamp = hash_bytes(stamp, &status.st_ino, sizeof status.st_ino);
        stamp = hash_bytes(stamp, &status.st_ctim, sizeof status.st_ctim);
    }
    return stamp;
}

bool examples_read_patch(const char *path, struct zone_patch *patch, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return error_set(error, EX_DATAERR, "it is not a file");
    }
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path)) {
        return error_set(error, EX_DATAERR, "%s", image.message);
    }
    if (image.width != PATCH_SIDE || image.height != PATCH_SIDE) {
        png_image_free(&image);
        return error_set(error, EX_DATAERR, "it is not %d x %d", PATCH_SIDE, PATCH_SIDE);
    }
    image.format = PNG_FORMAT_RGB;
    return png_image_finish_read(&image, &(png_color){0}, patch->pixels, 0, NULL) ||
           error_set(error, EX_DATAERR, "%s", image.message);
}

struct example_reader {
    struct example_set *set;
    const struct classifier_settings *classifier;
    const atomic_bool *cancelled;
    int class;
    int limit; // of the set's count, until this class is read
};

static void read_example(void *context, const char *name)
{
    const struct example_reader *reader = context;
    if (reader->set->count >= reader->limit || (reader->cancelled && *reader->cancelled)) {
        return;
    }
    char path[PATH_MAX];
    examples_path(reader->classifier, reader->class, name, path);
    struct zone_patch patch;
    struct error error;
    if (!examples_read_patch(path, &patch, &error)) {
        log_warning("skipped the example %s: %s; delete it, and teach its picture again", path,
                    error.message);
        return;
    }
    struct example *example = &reader->set->items[reader->set->count++];
    example->class = reader->class;
    snprintf(example->name, sizeof example->name, "%s", name);
    for (int view = 0; view < EXAMPLE_VIEWS; view++) {
        features_find(&example->views[view], &patch, view_contrasts[view]);
    }
}

bool examples_read(struct example_set *set, const struct classifier_settings *classifier,
                   const atomic_bool *cancelled)
{
    *set = (struct example_set){0};
    struct error error;
    if (!examples_check_format(classifier, &error)) {
        log_warning("%s", error.message);
        return true;
    }
    const int classes = classifier->classes.count;
    const int files = examples_count(classifier);
    const int room = MIN(files, MAX_EXAMPLES);
    const int class_room = files > room ? room / classes : room;
    if (files > room) {
        log_warning("%s has more than %d examples, so only the first %d of each class are used; "
                    "delete some",
                    classifier->examples, room, class_room);
    }
    set->items = calloc(MAX(room, 1), sizeof *set->items);
    for (int class = 0; set->items && class < classes; class ++) {
        struct example_reader reader = {set, classifier, cancelled, class,
                                        MIN(set->count + class_room, room)};
        if (examples_list(classifier, class, read_example, &reader) < 0 && errno != ENOENT) {
            log_warning("cannot read the examples in %s/%s: %s; let this user read them",
                        classifier->examples, classifier->classes.items[class], strerror(errno));
        }
    }
    return set->items;
}
