// A classifier tells a few classes apart in some zones, from examples that they share.
#pragma once

#include "base/option.h"
#include "model/zone.h"

enum { MAX_CLASSIFIERS = 32, MAX_CLASSES = 16 };

struct zone_patterns {
    int count;
    char items[MAX_ZONES][OPTION_NAME_SIZE];
};

struct class_names {
    int count;
    char items[MAX_CLASSES][OPTION_NAME_SIZE];
};

struct classifier_settings {
    char name[OPTION_NAME_SIZE];
    struct zone_patterns zones;
    struct class_names classes;
    char examples[OPTION_PATH_SIZE];
    double delay;
    bool strict, needs_light;

    bool in_state_folder; // `examples` was not given, and has been filled in
};

struct classifier_list {
    int count;
    struct classifier_settings items[MAX_CLASSIFIERS];
};

struct classes_settings {
    struct classifier_list classifiers;
};

extern const struct option_spec classifier_option;

// If `examples` is not set, it becomes the classifier's own folder within `folder`, unless that is
// "".
void classifier_place_examples(struct classifier_settings *classifier, const char *folder);
bool classifier_takes(const struct classifier_settings *classifier, const char *zone);
// The index of a zone's classifier, or -1.
int classifier_of(const struct classifier_list *classifiers, const char *zone);
// A class named "blinking", or "blinking_" and another class, has no examples; see blink.h.
bool classifier_is_blinking(const struct classifier_settings *classifier, int class);
// The class that stands for going back and forth between these two, or -1.
int classifier_find_blinking(const struct classifier_settings *classifier, int first, int second);
// The index of the class with this name, in whatever letter case, or -1.
int classifier_find_class(const struct classifier_settings *classifier, const char *name);
