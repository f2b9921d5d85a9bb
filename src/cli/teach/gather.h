// Gets each lesson's patch.
#pragma once

#include "cli/teach/lessons.h"

// From the first frame of each picture, which is judged too. Sorts the lessons by their pictures.
bool gather_from_pictures(struct lessons *lessons, struct error *error);
// From the running daemon's present frame.
bool gather_from_daemon(struct lessons *lessons, struct error *error);
