#include "cli/teach/labels_file.h"

#include "base/file.h"
#include "cli/teach/labels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
                  "cannot read %s: %s; give a CSV file with rows of file,name,value", path,
                  strerror(errno));
    } else if (labels_parse(labels, bytes, size, error)) {
        parsed = true;
    } else {
        error_prefix(error, "%s", path);
    }
    free(bytes);
    return parsed;
}

bool labels_file_read(struct lessons *lessons, const char *path, struct error *error)
{
    lessons->file = path;
    struct labels labels = {0};
    bool added = read_labels(&labels, path, error);
    for (int i = 0; added && i < labels.count; i++) {
        const struct label *label = &labels.items[i];
        char picture[PATH_MAX];
        find_picture(path, label->picture, picture);
        added = lessons_add(lessons, picture, label->line, label->name, label->value, error);
    }
    labels_free(&labels);
    return added;
}
