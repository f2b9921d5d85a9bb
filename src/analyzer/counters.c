#include "analyzer/counters.h"

#include <stdio.h>

void counters_describe(struct schema *schema, const char *kind, const char *name,
                       const struct field *fields, int count)
{
    char *group = arena_alloc(&schema->arena, SCHEMA_PATH_SIZE);
    if (!group) {
        return;
    }
    snprintf(group, SCHEMA_PATH_SIZE, "%s.%s", kind, name);
    for (int i = 0; i < count; i++) {
        schema_add(schema, WHOLE_FRAME, group, &fields[i], 0);
    }
}

int counters_find(const struct schema *schema, const char *kind, const char *name,
                  const struct field *fields)
{
    char path[SCHEMA_PATH_SIZE];
    snprintf(path, sizeof path, "%s.%s.%s", kind, name, fields[0].name);
    return schema_find(schema, path);
}

void counters_report(struct report *report, int first, const double *values, int count)
{
    for (int i = 0; i < count; i++) {
        report->values[first + i] = values[i];
        report->fresh[first + i] = true;
    }
}
