// Follows what the motion metric marks, and what a detector finds. It fills that metric's values,
// for the zones too, and adds the `motion` state, each line's values, and stays in zones.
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

// Call it before the schema is made.
void tracks_choose_kinds(struct tracks_settings *settings,
                         const struct tracking_settings *tracking);

extern const struct analyzer tracks_analyzer;
