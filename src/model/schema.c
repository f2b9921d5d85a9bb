#include "model/schema.h"

#include <string.h>

int schema_find(const struct schema *schema, const char *path)
{
    for (int i = 0; i < schema->value_count; i++) {
        if (strcmp(schema->values[i].path, path) == 0) {
            return i;
        }
    }
    return -1;
}
