// A labels file either has rows with three cells that are not empty, or is refused with its line.
#include "cli/teach/labels.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct labels labels;
    struct error error;
    const bool parsed = labels_parse(&labels, (const char *)data, size, &error);
    if (parsed ? labels.count == 0 : strncmp(error.message, "line ", 5) != 0) {
        abort();
    }
    for (int i = 0; i < labels.count; i++) {
        const struct label *label = &labels.items[i];
        if (!strlen(label->picture) || !strlen(label->name) || !strlen(label->value) ||
            label->line <= (i > 0 ? label[-1].line : 0)) {
            abort();
        }
    }
    labels_free(&labels);
    return 0;
}
