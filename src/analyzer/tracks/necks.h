// Cuts components apart where they are narrow: people whose feet and heads touch in the picture,
// cars that a shadow joins, and parts that follow closely on a belt.
#pragma once

#include "analyzer/tracks/components.h"

// Neither half of a cut has less than `least_area` pixels.
void necks_cut(struct components *components, const struct motion *motion, int least_area);
