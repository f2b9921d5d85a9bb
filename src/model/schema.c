#include "model/schema.h"

#include "base/text.h"

#include <string.h>

const char *const state_labels[] = {"OFF", "ON", NULL};

void schema_add(struct schema *schema, int zone, const char *metric, const struct field *field,
                int element)
{
    if (schema->value_count == schema->capacity) {
        const int capacity = MAX(2 * schema->capacity, 32);
        struct schema_value *values = arena_alloc(&schema->arena, capacity * sizeof *values);
        if (!values) {
            return;
        }
        if (schema->values) {
            memcpy(values, schema->values, schema->value_count * sizeof *values);
        }
        schema->values = values;
        schema->capacity = capacity;
    }
    struct schema_value *value = &schema->values[schema->value_count++];
    *value = (struct schema_value){zone, metric, field, element, ""};
    struct text path = text_over(value->path, sizeof value->path);
    if (zone != WHOLE_FRAME) {
        text_printf(&path, "zones.%s.", schema->zones[zone].name);
    }
    text_printf(&path, "%s.%s", metric, field->name);
    if (field->list) {
        text_printf(&path, ".%d", element);
    }
}

int schema_find(const struct schema *schema, const char *path)
{
    for (int i = 0; i < schema->value_count; i++) {
        if (strcmp(schema->values[i].path, path) == 0) {
            return i;
        }
    }
    return -1;
}
