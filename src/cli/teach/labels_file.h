#pragma once

#include "daemon/lessons.h"

// Adds the lessons of each row of a labels file. The path must outlive them.
bool labels_file_read(struct lessons *lessons, const char *path, struct error *error);
