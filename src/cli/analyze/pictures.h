// The pictures that `camstat analyze` writes of its last frame.
#pragma once

#include "cli/analyze/inputs.h"
#include "model/report.h"

enum picture_kind { PICTURE_PLANE, PICTURE_EDGES, PICTURE_ANNOTATED, PICTURE_KINDS };

// Refuses, before any work is done, a path that cannot be written or that is one of the inputs.
bool pictures_check_path(const char *path, const struct input_list *inputs, struct error *error);
// The report must be of an inspected frame.
bool pictures_write(enum picture_kind kind, const char *path, const struct report *report,
                    struct error *error);
