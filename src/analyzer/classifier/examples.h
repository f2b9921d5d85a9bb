// A classifier's examples: a folder for each class, with a PNG file for each patch.
#pragma once

#include "analyzer/classifier/example_file.h"
#include "analyzer/classifier/features.h"
#include "analyzer/classifier/settings.h"
#include "base/error.h"

#include <limits.h>
#include <stdatomic.h>

enum {
    MAX_EXAMPLES = 5000, // of one classifier
    EXAMPLE_VIEWS = 3,
    EXAMPLE_NAME_SIZE = NAME_MAX + 1,
};

// The file that holds the folder's format version, and what it says.
#define EXAMPLES_FORMAT_FILE "format"
#define EXAMPLES_FORMAT "camstat examples 1\n"

struct example {
    int class;
    char name[EXAMPLE_NAME_SIZE];
    // As it was, in haze, and in hard light.
    struct features views[EXAMPLE_VIEWS];
};

// In the order of their classes, then of their names.
struct example_set {
    struct example *items;
    int count;
    int skipped; // files that could not be read
};

// The path of an example or, with a `name` of "", of its class's folder. If there is no folder
// with the class's very name, one in another letter case will do.
void examples_path(const struct classifier_settings *classifier, int class, const char *name,
                   char path[PATH_MAX]);
// False for a folder in another format. One that is absent, or has no version, will do.
bool examples_check_format(const struct classifier_settings *classifier, struct error *error);
// Whether a file of this name in a class's folder is an example.
bool examples_allow_name(const char *name);
// Gives each file's name to `visit`, which may be NULL, in order. Returns how many there are, or
// -1.
int examples_list(const struct classifier_settings *classifier, int class,
                  void (*visit)(void *context, const char *name), void *context);
// How many files there are, damaged ones included.
int examples_count(const struct classifier_settings *classifier);
// A number that changes whenever an example is added or removed. `with_contents` makes it change
// when a file is written to as well, but takes a system call for each file. It allocates nothing.
uint64_t examples_stamp(const struct classifier_settings *classifier, bool with_contents);

// Names in the log what it has to skip, and stops early once `cancelled`, which may be NULL, is
// set. False only if memory is short. The caller frees set->items whatever the result.
bool examples_read(struct example_set *set, const struct classifier_settings *classifier,
                   const atomic_bool *cancelled);
