// The settings of the tracks analyzer, and what follows from them before there is any frame.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/detector/settings.h"
#include "analyzer/tracks/lines.h"

struct tracks_settings {
    struct line_list lines;
    struct detector_settings detector;

    // These are not keys.
    struct kind_list kinds;       // that are counted apart
    char kind_examples[PATH_MAX]; // their file, or ""
};

// The state that only a camera with a detector has.
extern const struct field detector_down_field;

bool tracks_have_detector(const struct tracks_settings *settings);
// Call it before the schema is made.
void tracks_choose_kinds(struct tracks_settings *settings,
                         const struct tracking_settings *tracking);

// These are the functions of `struct analyzer`. `values` is a struct tracks_settings.
bool tracks_enabled(const void *values, const struct product_settings *products);
void tracks_place_files(void *values, const char *folder);
bool tracks_describe(const void *values, struct schema *schema, struct option_problem *problem);
void tracks_warn(const void *values, int width, int height);
