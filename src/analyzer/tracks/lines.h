// The settings of a line.
#pragma once

#include "model/motion.h"

// One item of the top-level list `lines`.
extern const struct option_spec line_option;

// Whether some part of it has room on both sides, in a picture of this shape.
bool line_can_be_crossed(const struct line_settings *line, int width, int height);
