#include "model/schema.h"

#include "base/text.h"

#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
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
    struct schema_value value = {zone, metric, field, .element = element};
    struct text path = text_over(value.path, sizeof value.path);
    if (zone != WHOLE_FRAME) {
        text_printf(&path, "zones.%s.", schema->zones[zone].name);
    }
    text_printf(&path, "%s%s%s", metric, *metric ? "." : "", field->name);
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

int schema_findf(const struct schema *schema, const char *format, ...)
{
    char path[SCHEMA_PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return schema_find(schema, path);
}

// A list is chosen whole, since its places have meanings.
static bool names(const char *pattern, const struct schema_value *value)
{
    char path[SCHEMA_PATH_SIZE];
    memcpy(path, value->path, sizeof path);
    for (char *end = value->field->list ? strrchr(path, '.') : strchr(path, '\0'); end;
         end = strrchr(path, '.')) {
        *end = '\0';
        if (fnmatch(pattern, path, 0) == 0) {
            return true;
        }
    }
    return false;
}

int schema_choose(struct schema *schema, const struct schema_patterns *patterns)
{
    for (int i = 0; i < schema->value_count; i++) {
        struct schema_value *value = &schema->values[i];
        value->omitted = patterns->count >= 0 && value->field->kind == VALUE_GAUGE;
    }
    for (int pattern = 0; pattern < patterns->count; pattern++) {
        // One file may serve cameras with zones and without.
        bool used = schema->zone_count == 0 && strncmp(patterns->items[pattern], "zones.*", 7) == 0;
        for (int i = 0; i < schema->value_count; i++) {
            if (names(patterns->items[pattern], &schema->values[i])) {
                schema->values[i].omitted = false;
                used = true;
            }
        }
        if (!used) {
            return pattern;
        }
    }
    return -1;
}

const char *schema_subject(const struct schema_value *value)
{
    const char *dot = strchr(value->metric, '.');
    return dot ? dot + 1 : value->field->name;
}

const char *field_label(const struct field *field, double value)
{
    int i = 0;
    while (field->labels[i] && i != value) {
        i++;
    }
    return field->labels[i];
}

double field_carry(const struct field *field, const struct field *earlier, double value)
{
    if (!field->labels || !earlier->labels) {
        return field->labels || earlier->labels ? NAN : value;
    }
    const char *label = field_label(earlier, value);
    for (int i = 0; label && field->labels[i]; i++) {
        if (strcmp(field->labels[i], label) == 0) {
            return i;
        }
    }
    return NAN;
}
