// Writes new examples into their folders.
#pragma once

#include "analyzer/classifier/examples.h"

struct new_example {
    int classifier, class;
    const struct zone_patch *patch;
    char name[EXAMPLE_NAME_SIZE];
};

struct example_counts {
    int added;
    int moved; // from another class
    int known; // it was there already
};

// The same patch always gets the same name, which says where it came from. `picture` is a path, or
// NULL for a live frame.
void example_writer_name(struct new_example *example, const char *picture, const char *zone);
// Makes a class's folder. False with errno set if it cannot.
bool example_writer_make_folder(const struct classifier_settings *classifier, const char *folder);
// Adds all of them or none, and fills in the counts of each classifier that they are for. An
// example that is there under another class moves to this one, whatever its file is named.
bool example_writer_add(const struct classifier_settings *classifiers, int classifier_count,
                        const struct new_example *examples, int count,
                        struct example_counts *tallies, struct error *error);
