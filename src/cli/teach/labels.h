// A labels file: rows of picture, name and value, as a spreadsheet saves them.
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { LABELS_MAX_BYTES = 16 * MIB };

struct label {
    int line;
    const char *picture, *name, *value; // none is empty
};

struct labels {
    struct label *items;
    int count;
    char *text; // which the items point into
};

// An error starts with "line N". Call labels_free() whatever the result.
bool labels_parse(struct labels *labels, const char *bytes, size_t size, struct error *error);
void labels_free(struct labels *labels);
