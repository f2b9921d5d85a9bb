#include "model/schema.h"

#include "base/text.h"

#include <string.h>

const char *const state_labels[] = {"OFF", "ON", NULL};

static int shared_keys(const char *a, const char *b)
{
    int count = 0;
    for (; *a && *a == *b; a++, b++) {
        count += *a == '.';
    }
    return count;
}

static void insert(struct schema *schema, const struct schema_value *value)
{
    int place = schema->value_count, most = 0;
    for (int i = schema->value_count; i > 0; i--) {
        const int shared = shared_keys(schema->values[i - 1].path, value->path);
        place = shared > most ? i : place;
        most = MAX(most, shared);
    }
    memmove(&schema->values[place + 1], &schema->values[place],
            (schema->value_count++ - place) * sizeof *value);
    schema->values[place] = *value;
}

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
    struct schema_value value = {zone, metric, field, element, ""};
    struct text path = text_over(value.path, sizeof value.path);
    if (zone != WHOLE_FRAME) {
        text_printf(&path, "zones.%s.", schema->zones[zone].name);
    }
    text_printf(&path, "%s.%s", metric, field->name);
    if (field->list) {
        text_printf(&path, ".%d", element);
    }
    insert(schema, &value);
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
