#include "cli/analyze/pictures.h"

#include "render/annotate.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_path(const char *path, int cause, struct error *error)
{
    return error_set(error, EX_CANTCREAT, "cannot write %s: %s", path, strerror(cause));
}

bool pictures_check_path(const char *path, const struct input_list *inputs, struct error *error)
{
    struct stat output;
    if (stat(path, &output) != 0) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s", path);
        if (!*path || access(dirname(folder), W_OK) != 0) {
            return refuse_path(path, errno, error);
        }
        return true;
    }
    for (int i = 0; i < inputs->count; i++) {
        struct stat input;
        int found;
        if (strcmp(inputs->paths[i], "-") == 0) {
            found = fstat(STDIN_FILENO, &input);
        } else {
            found = stat(inputs->paths[i], &input);
        }
        if (found == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino) {
            return error_set(error, EX_USAGE, "%s is an input; write the picture elsewhere", path);
        }
    }
    if (S_ISDIR(output.st_mode)) {
        return refuse_path(path, EISDIR, error);
    }
    if (access(path, W_OK) != 0) {
        return refuse_path(path, errno, error);
    }
    return true;
}

static bool write_rows(const char *path, const char *header, const struct picture *rows,
                       size_t width, int height, struct error *error)
{
    FILE *file = fopen(path, "wbe");
    if (!file) {
        return refuse_path(path, errno, error);
    }
    fputs(header, file);
    for (int y = 0; y < height; y++) {
        fwrite(rows->pixels + y * rows->stride, 1, width, file);
    }
    const bool failed = ferror(file);
    if (fclose(file) != 0 || failed) {
        return refuse_path(path, errno, error);
    }
    return true;
}

static bool write_annotated(const char *path, const struct report *report, struct error *error)
{
    struct annotator *annotator =
        annotator_open(report->schema, report->width, report->height, FRAME_MAX_SIDE, false, error);
    if (!annotator) {
        return false;
    }
    struct annotation annotation;
    const bool written =
        annotator_capture(annotator, report) &&
        annotator_render(annotator, OVERLAY_ALL | OVERLAY_TOTALS, &annotation, error) &&
        write_rows(path, "", &(struct picture){annotation.jpeg, 0}, annotation.size, 1, error);
    annotator_close(annotator);
    return written;
}

bool pictures_write(enum picture_kind kind, const char *path, const struct report *report,
                    struct error *error)
{
    const struct picture *picture = kind == PICTURE_EDGES ? &report->edges : &report->plane;
    if (!picture->pixels) {
        return error_set(error, EX_CONFIG,
                         "%s was not written: the last frame was not measured; set `every` to 1",
                         path);
    }
    if (kind == PICTURE_ANNOTATED) {
        return write_annotated(path, report, error);
    }
    char header[32];
    snprintf(header, sizeof header, "P5\n%d %d\n255\n", report->width, report->height);
    return write_rows(path, header, picture, report->width, report->height, error);
}
