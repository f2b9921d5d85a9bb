#include "analyzer/classifier/unused_examples.h"

#include "analyzer/classifier/examples.h"
#include "base/folder.h"
#include "base/notice.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// A folder can have several paths, by links or on a card that ignores letter case.
static bool is_same_folder(const char *first, const char *second)
{
    struct stat a, b;
    if (stat(first, &a) != 0 || stat(second, &b) != 0) {
        return false;
    }
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// Classifiers with different classes may share their `examples`, so all of them are asked.
static bool is_used(const struct classifier_list *classifiers, const char *path)
{
    for (int i = 0; i < classifiers->count; i++) {
        const struct classifier_settings *classifier = &classifiers->items[i];
        for (int class = 0; class < classifier->classes.count; class ++) {
            char used[PATH_MAX];
            examples_path(classifier, class, "", used);
            if (is_same_folder(path, used)) {
                return true;
            }
        }
    }
    return false;
}

static int count_examples(const char *path)
{
    struct folder folder;
    folder_open(&folder, path);
    int count = 0;
    for (const char *name; (name = folder_next(&folder));) {
        if (examples_allow_name(name)) {
            count++;
        }
    }
    folder_close(&folder);
    return count;
}

typedef void folder_check(const struct classifier_list *classifiers, const char *path);

// No class or classifier has a dot in its name, so a folder with one was put aside on purpose.
static void check_each_in(const char *parent, folder_check *check,
                          const struct classifier_list *classifiers)
{
    struct folder folder;
    folder_open(&folder, parent);
    for (const char *name; (name = folder_next(&folder));) {
        char path[PATH_MAX];
        if (!strchr(name, '.') && snprintf(path, sizeof path, "%s/%s", parent, name) < PATH_MAX) {
            check(classifiers, path);
        }
    }
    folder_close(&folder);
}

static void check_class_folder(const struct classifier_list *classifiers, const char *path)
{
    if (is_used(classifiers, path)) {
        return;
    }
    const int count = count_examples(path);
    if (count > 0) {
        notice_add("no class uses the %d example%s in %s; move them to the folder of a class, or "
                   "delete them",
                   count, count == 1 ? "" : "s", path);
    }
}

static void check_classifier_folder(const struct classifier_list *classifiers, const char *path)
{
    check_each_in(path, check_class_folder, classifiers);
}

void unused_examples_report(const struct classifier_list *classifiers)
{
    char shared[PATH_MAX] = ""; // a path in the state folder's `examples`, which is all camstat's
    for (int i = 0; i < classifiers->count; i++) {
        const struct classifier_settings *classifier = &classifiers->items[i];
        if (classifier->in_state_folder) {
            snprintf(shared, sizeof shared, "%s", classifier->examples);
        } else {
            check_classifier_folder(classifiers, classifier->examples);
        }
    }
    if (shared[0]) {
        check_each_in(dirname(shared), check_classifier_folder, classifiers);
    }
}
