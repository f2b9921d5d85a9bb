// Follows what the motion metric marks. It fills that metric's values, for the zones too, and adds
// the `motion` state and each line's counters.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/tracks/lines.h"

struct tracks_settings {
    struct line_list lines;
};

extern const struct analyzer tracks_analyzer;
