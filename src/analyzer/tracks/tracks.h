// Follows what the motion metric marks, and what a detector finds. It fills that metric's values,
// for the zones too, and adds the `motion` state, each line's values, and stays in zones.
#pragma once

#include "analyzer/analyzer.h"
#include "analyzer/tracks/settings.h"

extern const struct analyzer tracks_analyzer;
