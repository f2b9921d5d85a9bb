#include "analyzer/classifier/example_writer.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/hash.h"
#include "base/owner.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// A new example is first written as a draft, under a hidden name that ends in the process's number.
#define DRAFT_NAME ".%s.%d"
#define DRAFT_PATTERN ".*.png.[0-9]*"

struct draft {
    const struct new_example *example;
    bool known; // its class has this patch already
    bool moves; // another class has it
};

// A stored example whose patch is now taught as another class.
struct outdated_example {
    int class;
    char name[EXAMPLE_NAME_SIZE];
};

// What is to be done in the folder of one classifier.
struct example_batch {
    const struct classifier_settings *classifier;
    struct draft *drafts;
    int draft_count;
    struct outdated_example *outdated;
    int outdated_count;
    int stored_count; // before this batch; there is room for so many outdated ones
    int listed_class; // while the stored examples are compared with the drafts
    int lock;         // the classifier's folder, once it is open; otherwise -1
};

// The picture's name without its folder and its ending, in characters that are safe anywhere.
static void find_stem(const char *picture, char *stem, size_t size)
{
    const char *slash = strrchr(picture, '/');
    const char *name = slash ? slash + 1 : picture;
    const char *dot = strrchr(name, '.');
    const size_t length = dot ? (size_t)(dot - name) : strlen(name);
    snprintf(stem, size, "%.*s", (int)length, name);
    for (char *c = stem; *c; c++) {
        if (!isalnum((unsigned char)*c) && (*c != '-' || c == stem)) {
            *c = '_';
        }
    }
    if (!*stem) {
        snprintf(stem, size, "_");
    }
}

void example_writer_name(struct new_example *example, const char *picture, const char *zone)
{
    char stem[100] = "live";
    if (picture) {
        find_stem(picture, stem, sizeof stem);
    }
    const uint64_t hash = hash_bytes(HASH_START, example->patch, sizeof *example->patch);
    snprintf(example->name, sizeof example->name, "%s.%s.%08x.png", stem, zone,
             (unsigned)(hash >> 32));
}

static void draft_path(const struct example_batch *batch, const struct draft *draft,
                       char path[PATH_MAX])
{
    char name[EXAMPLE_NAME_SIZE + 16];
    snprintf(name, sizeof name, DRAFT_NAME, draft->example->name, (int)getpid());
    examples_path(batch->classifier, draft->example->class, name, path);
}

// Examples are told apart by their pixels, since a file's name changes with its zone's or
// picture's.
static void compare_with_drafts(void *context, const char *name)
{
    struct example_batch *batch = context;
    char path[PATH_MAX];
    examples_path(batch->classifier, batch->listed_class, name, path);
    struct zone_patch patch;
    if (!example_file_read(path, &patch, &(struct error){0})) {
        return;
    }
    struct draft *contradiction = NULL;
    bool confirmed = false;
    for (int i = 0; i < batch->draft_count; i++) {
        struct draft *draft = &batch->drafts[i];
        if (memcmp(draft->example->patch, &patch, sizeof patch) != 0) {
            continue;
        }
        if (draft->example->class == batch->listed_class) {
            draft->known = true;
            confirmed = true;
        } else {
            contradiction = draft;
        }
    }
    // One batch may give the same patch two classes, as when two zones are both black.
    if (contradiction && !confirmed && batch->outdated_count < batch->stored_count) {
        contradiction->moves = true;
        struct outdated_example *outdated = &batch->outdated[batch->outdated_count++];
        outdated->class = batch->listed_class;
        snprintf(outdated->name, sizeof outdated->name, "%s", name);
    }
}

static bool is_drafted(const struct example_batch *batch, const struct new_example *example)
{
    for (int i = 0; i < batch->draft_count; i++) {
        if (strcmp(batch->drafts[i].example->name, example->name) == 0) {
            return true;
        }
    }
    return false;
}

// Takes those of the examples that are for one classifier, and finds which of them are new.
static bool plan_batch(struct example_batch *batch, int classifier,
                       const struct new_example *examples, int count, struct error *error)
{
    batch->drafts = calloc(count, sizeof *batch->drafts);
    if (!batch->drafts) {
        return error_no_memory(error);
    }
    for (int i = 0; i < count; i++) {
        if (examples[i].classifier == classifier) {
            const struct draft draft = {&examples[i], .known = is_drafted(batch, &examples[i])};
            batch->drafts[batch->draft_count++] = draft;
        }
    }
    if (batch->draft_count == 0) {
        return true;
    }
    owner_adopt(batch->classifier->examples);
    if (!examples_check_format(batch->classifier, error)) {
        return false;
    }
    batch->stored_count = examples_count(batch->classifier);
    batch->outdated = calloc(batch->stored_count + 1, sizeof *batch->outdated);
    if (!batch->outdated) {
        return error_no_memory(error);
    }
    for (int class = 0; class < batch->classifier->classes.count; class ++) {
        batch->listed_class = class;
        examples_list(batch->classifier, class, compare_with_drafts, batch);
    }
    return true;
}

static bool check_room(const struct example_batch *batch, struct error *error)
{
    int more = -batch->outdated_count;
    for (int i = 0; i < batch->draft_count; i++) {
        if (!batch->drafts[i].known) {
            more++;
        }
    }
    if (more > 0 && batch->stored_count + more > MAX_EXAMPLES) {
        return error_set(error, EX_DATAERR,
                         "the classifier %s has %d examples, and %d more would pass the limit of "
                         "%d; teach fewer, or delete some from %s",
                         batch->classifier->name, batch->stored_count, more, MAX_EXAMPLES,
                         batch->classifier->examples);
    }
    return true;
}

static bool refuse_write(const char *path, struct error *error)
{
    return error_set(error, EX_CANTCREAT,
                     "cannot write %s: %s; nothing was added. Free some space, use sudo, or set "
                     "the classifier's `examples` to another folder",
                     path, strerror(errno));
}

bool example_writer_make_folder(const struct classifier_settings *classifier, const char *folder)
{
    // The file of the version gives way to a class with its name. Without it, version 1 is assumed.
    char format[PATH_MAX];
    file_path_in(classifier->examples, EXAMPLES_FORMAT_FILE, format);
    if (strcasecmp(folder, format) == 0) {
        unlink(folder);
    }
    // A folder that the user has chosen may be for another user's daemon to read.
    return file_make_folders_as(folder, classifier->in_state_folder ? 0700 : 0777);
}

static void remove_old_drafts(const struct classifier_settings *classifier)
{
    for (int class = 0; class < classifier->classes.count; class ++) {
        char path[PATH_MAX];
        examples_path(classifier, class, "", path);
        struct folder folder;
        folder_open(&folder, path);
        for (const char *name; (name = folder_next(&folder));) {
            if (fnmatch(DRAFT_PATTERN, name, 0) == 0) {
                unlinkat(folder.fd, name, 0);
            }
        }
        folder_close(&folder);
    }
}

// Whoever has drafts holds a shared lock on the folder. So if nobody does, any drafts in it were
// left by a teaching that was interrupted.
static bool lock_folder(struct example_batch *batch, struct error *error)
{
    const char *folder = batch->classifier->examples;
    if (example_writer_make_folder(batch->classifier, folder)) {
        batch->lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    if (batch->lock < 0) {
        return refuse_write(folder, error);
    }
    if (flock(batch->lock, LOCK_EX | LOCK_NB) == 0) {
        remove_old_drafts(batch->classifier);
    }
    flock(batch->lock, LOCK_SH);
    return true;
}

static bool write_draft(const struct example_batch *batch, const struct draft *draft,
                        struct error *error)
{
    char path[PATH_MAX];
    examples_path(batch->classifier, draft->example->class, "", path);
    if (!example_writer_make_folder(batch->classifier, path)) {
        return refuse_write(path, error);
    }
    draft_path(batch, draft, path);
    if (!example_file_write(path, draft->example->patch)) {
        return refuse_write(path, error);
    }
    return true;
}

static bool write_drafts(struct example_batch *batch, struct error *error)
{
    if (batch->draft_count == 0) {
        return true;
    }
    owner_adopt(batch->classifier->examples);
    if (!lock_folder(batch, error)) {
        return false;
    }
    for (int i = 0; i < batch->draft_count; i++) {
        if (!batch->drafts[i].known && !write_draft(batch, &batch->drafts[i], error)) {
            return false;
        }
    }
    char path[PATH_MAX];
    file_path_in(batch->classifier->examples, EXAMPLES_FORMAT_FILE, path);
    if (access(path, F_OK) != 0 &&
        !example_file_write_bytes(path, EXAMPLES_FORMAT, strlen(EXAMPLES_FORMAT))) {
        return refuse_write(path, error);
    }
    return true;
}

// Each syncfs() is for all the files at once: a sync of each would take minutes on an SD card.
static struct example_counts commit_batch(const struct example_batch *batch)
{
    owner_adopt(batch->classifier->examples);
    syncfs(batch->lock);
    struct example_counts counts = {0};
    char hidden[PATH_MAX], path[PATH_MAX];
    for (int i = 0; i < batch->draft_count; i++) {
        const struct draft *draft = &batch->drafts[i];
        draft_path(batch, draft, hidden);
        examples_path(batch->classifier, draft->example->class, draft->example->name, path);
        if (draft->known) {
            counts.known++;
        } else if (rename(hidden, path) == 0) {
            counts.added++;
        }
        if (draft->moves) {
            counts.moved++;
        }
    }
    const bool complete = counts.known + counts.added == batch->draft_count;
    for (int i = 0; complete && i < batch->outdated_count; i++) {
        examples_path(batch->classifier, batch->outdated[i].class, batch->outdated[i].name, path);
        unlink(path);
    }
    syncfs(batch->lock);
    return counts;
}

// Removes any drafts that were not committed.
static void close_batch(struct example_batch *batch)
{
    if (batch->lock >= 0) {
        owner_adopt(batch->classifier->examples);
        for (int i = 0; i < batch->draft_count; i++) {
            char path[PATH_MAX];
            draft_path(batch, &batch->drafts[i], path);
            unlink(path);
        }
        close(batch->lock);
    }
    free(batch->drafts);
    free(batch->outdated);
}

bool example_writer_add(const struct classifier_settings *classifiers, int classifier_count,
                        const struct new_example *examples, int count,
                        struct example_counts *tallies, struct error *error)
{
    struct example_batch batches[MAX_CLASSIFIERS];
    for (int i = 0; i < classifier_count; i++) {
        batches[i] = (struct example_batch){.classifier = &classifiers[i], .lock = -1};
    }
    bool written = true;
    for (int i = 0; written && i < classifier_count; i++) {
        written =
            plan_batch(&batches[i], i, examples, count, error) && check_room(&batches[i], error);
    }
    for (int i = 0; written && i < classifier_count; i++) {
        written = write_drafts(&batches[i], error);
    }
    for (int i = 0; i < classifier_count; i++) {
        if (written && batches[i].draft_count > 0) {
            tallies[i] = commit_batch(&batches[i]);
        }
        close_batch(&batches[i]);
    }
    owner_restore();
    return written;
}
