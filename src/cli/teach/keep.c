#include "cli/teach/keep.h"

#include "base/file.h"
#include "base/hash.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

// One lesson's file. It is written under a hidden name first.
struct draft {
    const struct lesson *lesson;
    const struct classifier_settings *classifier;
    char name[EXAMPLE_NAME_SIZE];
    bool wanted;      // it is not there yet
    int former_class; // under which it was taught before, or NO_CLASS
};

// The same lesson always has the same name, which says where it came from.
static void name_draft(struct draft *draft, const char *zone)
{
    const char *picture = draft->lesson->picture ? draft->lesson->picture : "live";
    const char *start = strrchr(picture, '/') ? strrchr(picture, '/') + 1 : picture;
    const char *dot = strrchr(start, '.');
    char stem[100];
    snprintf(stem, sizeof stem, "%.*s", (int)(dot ? (size_t)(dot - start) : strlen(start)), start);
    for (char *c = stem; *c; c++) {
        *c = isalnum((unsigned char)*c) || (*c == '-' && c > stem) ? *c : '_';
    }
    const uint64_t hash = hash_bytes(HASH_START, &draft->lesson->patch, sizeof(struct zone_patch));
    snprintf(draft->name, sizeof draft->name, "%s.%s.%08x.png", *stem ? stem : "_", zone,
             (unsigned)(hash >> 32));
}

static void hidden_path(const struct draft *draft, char path[PATH_MAX])
{
    char name[EXAMPLE_NAME_SIZE + 16];
    snprintf(name, sizeof name, ".%s.%d", draft->name, (int)getpid());
    examples_path(draft->classifier, draft->lesson->class, name, path);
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

static bool check_drafts(const struct lessons *lessons, struct draft *drafts, struct error *error)
{
    for (int i = 0; i < lessons->count; i++) {
        struct draft *draft = &drafts[i];
        const struct lesson *lesson = &lessons->items[i];
        *draft = (struct draft){lesson, lesson_classifier(lessons, lesson), .wanted = true,
                                .former_class = NO_CLASS};
        name_draft(draft, lessons->config->schema.zones[lesson->zone].name);
        for (int class = 0; class < draft->classifier->classes.count; class ++) {
            char path[PATH_MAX];
            examples_path(draft->classifier, class, draft->name, path);
            if (class == lesson->class) {
                draft->wanted =
                    !examples_read_patch(path, &(struct zone_patch){0}, &(struct error){0});
            } else if (access(path, F_OK) == 0) {
                draft->former_class = class;
            }
        }
        for (const struct draft *earlier = drafts; earlier < draft; earlier++) {
            const bool same =
                earlier->lesson->zone == lesson->zone && strcmp(earlier->name, draft->name) == 0;
            if (same && earlier->lesson->class != lesson->class) {
                error_set(error, EX_DATAERR,
                          "line %d gives this picture and zone another class; keep one",
                          earlier->lesson->line);
                return lessons_blame(lessons, lesson->line, error);
            }
            draft->wanted &= !same;
        }
    }
    return true;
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

static bool write_draft(const struct draft *draft, struct error *error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = PATCH_SIDE,
                       .height = PATCH_SIDE,
                       .format = PNG_FORMAT_RGB};
    uint8_t bytes[2 * sizeof(struct zone_patch)];
    png_alloc_size_t size = sizeof bytes;
    if (!png_image_write_to_memory(&image, bytes, &size, 0, draft->lesson->patch.pixels, 0, NULL)) {
        return error_no_memory(error);
    }
    char folder[PATH_MAX], path[PATH_MAX];
    examples_path(draft->classifier, draft->lesson->class, "", folder);
    hidden_path(draft, path);
    // A folder that the user has chosen may be for another user's daemon to read.
    const mode_t mode = draft->classifier->in_state_folder ? 0700 : 0777;
    return file_make_folders_as(folder, mode) ? write_file(path, bytes, size, error)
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
static void settle_drafts(const struct classifier_settings *classifier, const struct draft *drafts,
                          int count, bool kept)
{
    act_as_owner(classifier->examples);
    sync_examples(classifier);
    int added = 0, moved = 0, known = 0;
    for (const struct draft *draft = drafts; draft < drafts + count; draft++) {
        if (draft->classifier != classifier) {
            continue;
        }
        char hidden[PATH_MAX], path[PATH_MAX];
        hidden_path(draft, hidden);
        examples_path(classifier, draft->lesson->class, draft->name, path);
        added += draft->wanted && kept && rename(hidden, path) == 0;
        known += !draft->wanted;
        unlink(hidden);
        if (kept && draft->former_class != NO_CLASS) {
            examples_path(classifier, draft->former_class, draft->name, path);
            moved += unlink(path) == 0;
        }
    }
    sync_examples(classifier);
    if (kept) {
        printf("added %d example%s to %s", added, added == 1 ? "" : "s", classifier->name);
        if (moved > 0) {
            printf("; %d had another class before", moved);
        }
        if (known > 0) {
            printf("; it had %d already", known);
        }
        putchar('\n');
    }
}

bool keep_lessons(const struct lessons *lessons, struct error *error)
{
    const struct classifier_list *list = &lessons->config->camera.classifiers;
    struct draft *drafts = calloc(lessons->count, sizeof *drafts);
    if (!drafts) {
        return error_no_memory(error);
    }
    bool kept = check_drafts(lessons, drafts, error);
    int begun = 0;
    for (; kept && begun < list->count; begun++) {
        kept = !lessons_concern(lessons, begun) ||
               write_drafts(&list->items[begun], drafts, lessons->count, error);
    }
    for (int i = 0; i < begun; i++) {
        if (lessons_concern(lessons, i)) {
            settle_drafts(&list->items[i], drafts, lessons->count, kept);
        }
    }
    setfsuid(geteuid());
    setfsgid(getegid());
    free(drafts);
    return kept;
}
