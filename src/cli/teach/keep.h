// Writes lessons into the folders of examples.
#pragma once

#include "cli/teach/lessons.h"

// Adds all of them or none, and prints how many. An example that was taught before under another
// class moves to this one.
bool keep_lessons(const struct lessons *lessons, struct error *error);
