#include "cli/analyze/inputs.h"

#include "base/log.h"
#include "base/util.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Each ending has a space on either side.
static const char *const endings[] = {
    [MEDIA_JPEG] = " jpg jpeg ",
    [MEDIA_PICTURE] = " png pgm ppm pnm pbm pfm bmp tif tiff webp heic heif avif raw yuv ",
    [MEDIA_VIDEO] =
        " mp4 m4v mov mkv webm avi ts mts m2ts mpg mpeg flv wmv asf ogv 3gp dav gif y4m "
        "mjpg mjpeg h264 264 h265 265 hevc ",
};

enum media_kind media_kind_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, ' ')) {
        return MEDIA_OTHER;
    }
    char ending[16];
    snprintf(ending, sizeof ending, " %s ", dot + 1);
    for (enum media_kind kind = MEDIA_JPEG; kind < COUNT_OF(endings); kind++) {
        if (strcasestr(endings[kind], ending)) {
            return kind;
        }
    }
    return MEDIA_OTHER;
}

static bool append(struct input_list *list, const char *path, struct error *error)
{
    char **paths = reallocarray(list->paths, list->count + 1, sizeof *paths);
    if (!paths) {
        return error_no_memory(error);
    }
    list->paths = paths;
    paths[list->count] = strdup(path);
    if (!paths[list->count]) {
        return error_no_memory(error);
    }
    list->count++;
    return true;
}

// So that clip9 comes before clip10.
static int compare_naturally(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

// Recorders and file managers leave indexes, logs and thumbnails beside the recordings.
struct left_out {
    int count;
    char first[NAME_MAX + 1];
};

static bool take_entry(struct input_list *list, FTS *tree, FTSENT *entry, struct left_out *left_out,
                       struct error *error)
{
    if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
        fts_set(tree, entry, FTS_SKIP);
        return true;
    }
    switch (entry->fts_info) {
    case FTS_DNR:
    case FTS_ERR:
        return error_set(error, EX_NOINPUT, "cannot read the folder %s: %s", entry->fts_path,
                         strerror(entry->fts_errno));
    case FTS_F:
    case FTS_NS:
    case FTS_SLNONE:
        if (media_kind_of(entry->fts_name) != MEDIA_OTHER) {
            return append(list, entry->fts_path, error);
        }
        if (left_out->count++ == 0) {
            snprintf(left_out->first, sizeof left_out->first, "%s", entry->fts_name);
        }
        return true;
    default:
        return true;
    }
}

static bool append_folder(struct input_list *list, char *folder, struct error *error)
{
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_LOGICAL, compare_naturally);
    if (!tree) {
        return error_set(error, EX_NOINPUT, "cannot read the folder %s: %s", folder,
                         strerror(errno));
    }
    const int count_before = list->count;
    struct left_out left_out = {0};
    bool working = true;
    for (FTSENT *entry; working && (entry = fts_read(tree));) {
        working = take_entry(list, tree, entry, &left_out, error);
    }
    fts_close(tree);
    if (!working) {
        return false;
    }
    if (list->count == count_before) {
        return error_set(error, EX_NOINPUT,
                         "%s has no file that is named as a picture or a video; to read other "
                         "files, name each of them",
                         folder);
    }
    if (left_out.count > 0) {
        log_info("%s: left out what is not named as a picture or a video: %d in all, such as %s",
                 folder, left_out.count, left_out.first);
    }
    return true;
}

bool input_list_make(struct input_list *list, char *const *operands, int operand_count,
                     struct error *error)
{
    *list = (struct input_list){0};
    for (int i = 0; i < operand_count; i++) {
        struct stat status;
        const bool is_folder = strcmp(operands[i], "pattern") != 0 &&
                               stat(operands[i], &status) == 0 && S_ISDIR(status.st_mode);
        if (is_folder && !append_folder(list, operands[i], error)) {
            return false;
        }
        if (!is_folder && !append(list, operands[i], error)) {
            return false;
        }
    }
    return true;
}

void input_list_free(struct input_list *list)
{
    for (int i = 0; i < list->count; i++) {
        free(list->paths[i]);
    }
    free(list->paths);
    *list = (struct input_list){0};
}
