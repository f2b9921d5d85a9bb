// What `teach` is told: that a zone, in some picture, shows a class.
#pragma once

#include "analyzer/classifier/class_debounce.h"
#include "daemon/config.h"

struct lesson {
    char *picture; // NULL for the daemon's present frame
    int line;      // in the labels file, or 0
    int zone, classifier, class;

    // Once the picture is read.
    struct zone_patch patch;
    int answer;         // what the examples so far make of it, or NO_CLASS
    const char *reason; // for NO_CLASS
};

// Zeroed but for its configuration, it is empty.
struct lessons {
    const struct config *config;
    const char *file; // the labels file, or NULL
    struct lesson *items;
    int count, capacity;
};

// Adds a lesson for each zone that `zones` names, in whatever letter case and with * for any part.
bool lessons_add(struct lessons *lessons, const char *picture, int line, const char *zones,
                 const char *class, struct error *error);
bool lessons_add_file(struct lessons *lessons, const char *path, struct error *error);
void lessons_free(struct lessons *lessons);

const struct classifier_settings *lesson_classifier(const struct lessons *lessons,
                                                    const struct lesson *lesson);
// Whether any lesson is for this classifier.
bool lessons_concern(const struct lessons *lessons, int classifier);
// Puts the labels file and the line, if there is one, before the message. Returns false.
bool lessons_blame(const struct lessons *lessons, int line, struct error *error);
