// Shows each lesson its picture, which fills in its sample.
#pragma once

#include "daemon/lessons.h"

// A test needs only the answers, and so is spared the slow surveys.
enum gather_purpose { GATHER_TO_LEARN, GATHER_TO_TEST };

// From the first frame of each picture, which is answered too. Sorts the lessons by their pictures.
bool gather_from_pictures(struct lessons *lessons, enum gather_purpose purpose,
                          struct error *error);
// From the running daemon's present frame, for the lessons that this name and value have given.
// If none of them needs a picture, no daemon need run.
bool gather_from_daemon(struct lessons *lessons, const char *name, const char *value,
                        struct error *error);
