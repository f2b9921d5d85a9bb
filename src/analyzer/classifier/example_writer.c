#include "analyzer/classifier/example_writer.h"

#include "analyzer/classifier/class_debounce.h"
#include "base/file.h"
#include "base/hash.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

// One example's file. It is written under a hidden name first.
struct draft {
    const struct new_example *example;
    const struct classifier_settings *classifier;
    bool wanted;      // it is not there yet
    int former_class; // under which it was taught before, or NO_CLASS
};

void example_writer_name(struct new_example *example, const char *picture, const char *zone)
{
    picture = picture ? picture : "live";
    const char *start = strrchr(picture, '/') ? strrchr(picture, '/') + 1 : picture;
    const char *dot = strrchr(start, '.');
    char stem[100];
    snprintf(stem, sizeof stem, "%.*s", (int)(dot ? (size_t)(dot - start) : strlen(start)), start);
    for (char *c = stem; *c; c++) {
        *c = isalnum((unsigned char)*c) || (*c == '-' && c > stem) ? *c : '_';
    }
    const uint64_t hash = hash_bytes(HASH_START, example->patch, sizeof(struct zone_patch));
    snprintf(example->name, sizeof example->name, "%s.%s.%08x.png", *stem ? stem : "_", zone,
             (unsigned)(hash >> 32));
}

static void hidden_path(const struct draft *draft, char path[PATH_MAX])
{
    char name[EXAMPLE_NAME_SIZE + 16];
    snprintf(name, sizeof name, ".%s.%d", draft->example->name, (int)getpid());
    examples_path(draft->classifier, draft->example->class, name, path);
}

// Under sudo, the files must belong to the user whose folder they are in: the service's.
static void act_as_owner(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder);
    setfsuid(geteuid());
    struct stat status = {0};
    char *nearest = path;
    while (stat(nearest, &status) != 0 && strlen(nearest) > 1) {
        nearest = dirname(nearest);
    }
    if (geteuid() == 0) {
        setfsgid(status.st_gid);
        setfsuid(status.st_uid);
    }
}

static void find_wanted(struct draft *drafts, int count)
{
    for (struct draft *draft = drafts; draft < drafts + count; draft++) {
        for (int class = 0; class < draft->classifier->classes.count; class ++) {
            char path[PATH_MAX];
            examples_path(draft->classifier, class, draft->example->name, path);
            if (class == draft->example->class) {
                draft->wanted =
                    !examples_read_patch(path, &(struct zone_patch){0}, &(struct error){0});
            } else if (access(path, F_OK) == 0) {
                draft->former_class = class;
            }
        }
        for (const struct draft *earlier = drafts; earlier < draft; earlier++) {
            draft->wanted &= strcmp(earlier->example->name, draft->example->name) != 0;
        }
    }
}

static bool refuse_write(const char *path, struct error *error)
{
    return error_set(error, EX_CANTCREAT,
                     "cannot write %s: %s; nothing was added. Free some space, use sudo, or give "
                     "the classifier other `examples`",
                     path, strerror(errno));
}

static bool write_file(const char *path, const void *bytes, size_t size, struct error *error)
{
    FILE *file = fopen(path, "wbe");
    const bool written = file && fwrite(bytes, 1, size, file) == size;
    return (file && fclose(file) == 0 && written) || refuse_write(path, error);
}

// A folder that the user has chosen may be for another user's daemon to read.
bool example_writer_make_folder(const struct classifier_settings *classifier, const char *folder)
{
    return file_make_folders_as(folder, classifier->in_state_folder ? 0700 : 0777);
}

static bool write_draft(const struct draft *draft, struct error *error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = PATCH_SIDE,
                       .height = PATCH_SIDE,
                       .format = PNG_FORMAT_RGB};
    uint8_t bytes[2 * sizeof(struct zone_patch)];
    png_alloc_size_t size = sizeof bytes;
    if (!png_image_write_to_memory(&image, bytes, &size, 0, draft->example->patch->pixels, 0,
                                   NULL)) {
        return error_no_memory(error);
    }
    char folder[PATH_MAX], path[PATH_MAX];
    examples_path(draft->classifier, draft->example->class, "", folder);
    hidden_path(draft, path);
    return example_writer_make_folder(draft->classifier, folder)
               ? write_file(path, bytes, size, error)
               : refuse_write(folder, error);
}

static bool check_room(const struct classifier_settings *classifier, const struct draft *drafts,
                       int count, struct error *error)
{
    const int present = examples_count(classifier);
    int more = 0;
    for (const struct draft *draft = drafts; draft < drafts + count; draft++) {
        more += draft->classifier == classifier && draft->wanted && draft->former_class == NO_CLASS;
    }
    return more == 0 || present + more <= MAX_EXAMPLES ||
           error_set(error, EX_DATAERR,
                     "the classifier %s has %d examples, and %d more would pass the limit of %d; "
                     "teach fewer, or delete some from %s",
                     classifier->name, present, more, MAX_EXAMPLES, classifier->examples);
}

static bool write_drafts(const struct classifier_settings *classifier, const struct draft *drafts,
                         int count, struct error *error)
{
    if (!examples_check_format(classifier, error) ||
        !check_room(classifier, drafts, count, error)) {
        return false;
    }
    act_as_owner(classifier->examples);
    for (const struct draft *draft = drafts; draft < drafts + count; draft++) {
        if (draft->classifier == classifier && draft->wanted && !write_draft(draft, error)) {
            return false;
        }
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" EXAMPLES_FORMAT_FILE, classifier->examples);
    return access(path, F_OK) == 0 ||
           write_file(path, EXAMPLES_FORMAT, strlen(EXAMPLES_FORMAT), error);
}

// One call for all the files: a sync of each would take minutes on an SD card.
static void sync_examples(const struct classifier_settings *classifier)
{
    const int fd = open(classifier->examples, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        syncfs(fd);
        close(fd);
    }
}

// Gives the drafts their names, or else removes them.
static struct example_counts settle_drafts(const struct classifier_settings *classifier,
                                           const struct draft *drafts, int count, bool kept)
{
    act_as_owner(classifier->examples);
    sync_examples(classifier);
    struct example_counts tally = {0};
    for (const struct draft *draft = drafts; draft < drafts + count; draft++) {
        if (draft->classifier != classifier) {
            continue;
        }
        char hidden[PATH_MAX], path[PATH_MAX];
        hidden_path(draft, hidden);
        examples_path(classifier, draft->example->class, draft->example->name, path);
        tally.added += draft->wanted && kept && rename(hidden, path) == 0;
        tally.known += !draft->wanted;
        unlink(hidden);
        if (kept && draft->former_class != NO_CLASS) {
            examples_path(classifier, draft->former_class, draft->example->name, path);
            tally.moved += unlink(path) == 0;
        }
    }
    sync_examples(classifier);
    return tally;
}

static bool concerns(const struct classifier_settings *classifier, const struct draft *drafts,
                     int count)
{
    bool concerned = false;
    for (int i = 0; i < count; i++) {
        concerned |= drafts[i].classifier == classifier;
    }
    return concerned;
}

bool example_writer_add(const struct classifier_settings *classifiers, int classifier_count,
                        const struct new_example *examples, int count,
                        struct example_counts *tallies, struct error *error)
{
    struct draft *drafts = calloc(count, sizeof *drafts);
    if (!drafts) {
        return error_no_memory(error);
    }
    for (int i = 0; i < count; i++) {
        drafts[i] = (struct draft){&examples[i], &classifiers[examples[i].classifier],
                                   .former_class = NO_CLASS};
    }
    find_wanted(drafts, count);
    bool kept = true;
    int begun = 0;
    for (; kept && begun < classifier_count; begun++) {
        kept = !concerns(&classifiers[begun], drafts, count) ||
               write_drafts(&classifiers[begun], drafts, count, error);
    }
    for (int i = 0; i < begun; i++) {
        if (concerns(&classifiers[i], drafts, count)) {
            tallies[i] = settle_drafts(&classifiers[i], drafts, count, kept);
        }
    }
    setfsuid(geteuid());
    setfsgid(getegid());
    free(drafts);
    return kept;
}
