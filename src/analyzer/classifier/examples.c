#include "analyzer/classifier/examples.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/hash.h"
#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const float view_contrasts[EXAMPLE_VIEWS] = {1, 0.55F, 1.4F};

static bool is_folder(int parent, const char *path)
{
    struct stat status;
    return fstatat(parent, path, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

// Of several spellings it takes the first in the alphabet, so that every run takes the same.
static void find_other_spelling(const char *parent, char name[OPTION_NAME_SIZE])
{
    bool found = false;
    struct folder folder;
    folder_open(&folder, parent);
    for (const char *entry; (entry = folder_next(&folder));) {
        if (strcasecmp(entry, name) != 0 || !is_folder(folder.fd, entry)) {
            continue;
        }
        if (!found || strcmp(entry, name) < 0) {
            snprintf(name, OPTION_NAME_SIZE, "%s", entry);
            found = true;
        }
    }
    folder_close(&folder);
}

void examples_path(const struct classifier_settings *classifier, int class, const char *name,
                   char path[PATH_MAX])
{
    char spelling[OPTION_NAME_SIZE];
    snprintf(spelling, sizeof spelling, "%s", classifier->classes.items[class]);
    snprintf(path, PATH_MAX, "%s/%s", classifier->examples, spelling);
    if (!is_folder(AT_FDCWD, path)) {
        find_other_spelling(classifier->examples, spelling);
    }
    snprintf(path, PATH_MAX, "%s/%s%s%s", classifier->examples, spelling, *name ? "/" : "", name);
}

bool examples_check_format(const struct classifier_settings *classifier, struct error *error)
{
    if (!classifier->examples[0]) {
        return error_set(
            error, EX_CONFIG,
            "there is no state folder for the examples of \"%s\"; set its `examples` to a folder",
            classifier->name);
    }
    char path[PATH_MAX], text[256] = "";
    snprintf(path, sizeof path, "%s/" EXAMPLES_FORMAT_FILE, classifier->examples);
    const size_t version_at = strcspn(EXAMPLES_FORMAT, "0123456789");
    const bool has_version = file_read(path, text, sizeof text - 1) > 0 &&
                             strncmp(text, EXAMPLES_FORMAT, version_at) == 0;
    if (has_version && strtol(text + version_at, NULL, 10) > 1) {
        return error_set(error, EX_DATAERR,
                         "the examples in %s are from a later camstat; upgrade, or give \"%s\" "
                         "another folder",
                         classifier->examples, classifier->name);
    }
    return true;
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

// It is the same for anything that is absent.
static uint64_t stamp_of(int parent, const char *path)
{
    struct stat status = {0};
    fstatat(parent, path, &status, 0);
    uint64_t stamp = hash_bytes(HASH_START, &status.st_ino, sizeof status.st_ino);
    stamp = hash_bytes(stamp, &status.st_size, sizeof status.st_size);
    return hash_bytes(stamp, &status.st_ctim, sizeof status.st_ctim);
}

static uint64_t stamp_of_contents(const char *path)
{
    uint64_t stamp = 0;
    struct folder folder;
    folder_open(&folder, path);
    for (const char *name; (name = folder_next(&folder));) {
        if (examples_allow_name(name)) {
            stamp += stamp_of(folder.fd, name);
        }
    }
    folder_close(&folder);
    return stamp;
}

uint64_t examples_stamp(const struct classifier_settings *classifier, bool with_contents)
{
    uint64_t stamp = 0;
    for (int class = 0; class < classifier->classes.count; class ++) {
        char path[PATH_MAX];
        examples_path(classifier, class, "", path);
        uint64_t own = stamp_of(AT_FDCWD, path);
        if (with_contents) {
            own += stamp_of_contents(path);
        }
        stamp = hash_bytes(stamp, &own, sizeof own);
    }
    return stamp;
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
    if (!example_file_read(path, &patch, &error)) {
        log_warning("skipped the example %s: %s; delete it, and teach its picture again", path,
                    error.message);
        reader->set->skipped++;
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
        if (examples_list(classifier, class, read_example, &reader) < 0 && errno != ENOENT &&
            errno != ENOTDIR) {
            log_warning("cannot read the examples in %s/%s: %s; let this user read them",
                        classifier->examples, classifier->classes.items[class], strerror(errno));
        }
    }
    return set->items;
}
