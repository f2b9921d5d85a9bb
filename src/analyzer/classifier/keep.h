// Writes new examples into their folders.
#pragma once

#include "analyzer/classifier/examples.h"

struct new_example {
    int classifier, class;
    const struct zone_patch *patch;
    char name[EXAMPLE_NAME_SIZE];
};

struct keep_tally {
    int added;
    int moved; // from another class
    int known; // it was there already
};

// The same patch always gets the same name, which says where it came from. `picture` is a path, or
// NULL for a live frame.
void keep_name(struct new_example *example, const char *picture, const char *zone);
// Makes a class's folder. False with errno set if it cannot.
bool keep_make_folder(const struct classifier_settings *classifier, const char *folder);
// Adds all of them or none, and fills a tally for each classifier. An example that was taught
// before under another class moves to this one.
bool keep_examples(const struct classifier_settings *classifiers, int classifier_count,
                   const struct new_example *examples, int count, struct keep_tally *tallies,
                   struct error *error);
