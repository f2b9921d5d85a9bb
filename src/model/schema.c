#include "model/schema.h"

#include "base/text.h"

#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

const char *const state_labels[] = {"OFF", "ON", NULL};

static const struct event_field state_event_fields[] = {
    {"state", EVENT_NAME},
    {"value", EVENT_NUMBER},
};
const struct event_type state_event = {"state", EVENT_FIELDS(state_event_fields)};

// How many keys two paths have in common at their start.
static int count_shared_keys(const char *a, const char *b)
{
    int count = 0;
    for (; *a && *a == *b; a++, b++) {
        if (*a == '.') {
            count++;
        }
    }
    return count;
}

static void insert(struct schema *schema, const struct schema_value *value)
{
    int place = schema->value_count;
    int most = 0;
    for (int i = schema->value_count; i > 0; i--) {
        const int shared = count_shared_keys(schema->values[i - 1].path, value->path);
        if (shared > most) {
            place = i;
            most = shared;
        }
    }
    memmove(&schema->values[place + 1], &schema->values[place],
            (schema->value_count - place) * sizeof *value);
    schema->values[place] = *value;
    schema->value_count++;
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
    if (*metric) {
        text_printf(&path, "%s.", metric);
    }
    text_printf(&path, "%s", field->name);
    if (field->list) {
        text_printf(&path, ".%d", element);
    }
    insert(schema, &value);
    if (field->event) {
        schema_add_event_type(schema, field->event);
    }
}

void schema_add_item(struct schema *schema, const char *group, const char *name,
                     const struct field *fields, int count)
{
    char *path = arena_alloc(&schema->arena, SCHEMA_PATH_SIZE);
    if (!path) {
        return;
    }
    snprintf(path, SCHEMA_PATH_SIZE, "%s.%s", group, name);
    for (int i = 0; i < count; i++) {
        schema_add(schema, WHOLE_FRAME, path, &fields[i], 0);
    }
}

struct field *schema_copy_field(struct schema *schema, const struct field *original,
                                const char *name)
{
    struct field *copy = arena_alloc(&schema->arena, sizeof *copy);
    if (copy) {
        *copy = *original;
        copy->name = name;
        copy->original = original;
    }
    return copy;
}

void schema_add_event_type(struct schema *schema, const struct event_type *type)
{
    for (int i = 0; i < schema->event_type_count; i++) {
        if (schema->event_types[i] == type) {
            return;
        }
    }
    if (schema->event_type_count == SCHEMA_MAX_EVENT_TYPES) {
        schema->arena.failed = true;
        return;
    }
    schema->event_types[schema->event_type_count++] = type;
}

int schema_find_zone(const struct schema *schema, const char *name)
{
    for (int zone = 0; zone < schema->zone_count; zone++) {
        if (strcmp(schema->zones[zone].name, name) == 0) {
            return zone;
        }
    }
    return -1;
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

int schema_index(const struct schema *schema, const struct field *field, int zone,
                 const char *subject)
{
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (value->zone != zone || (value->field != field && value->field->original != field)) {
            continue;
        }
        if (!subject || strcmp(schema_subject(value), subject) == 0) {
            return i;
        }
    }
    return -1;
}

int schema_find_state(const struct schema *schema, const char *name)
{
    for (int i = 0; i < schema->value_count; i++) {
        const struct field *field = schema->values[i].field;
        if (field_is_state(field) && strcmp(field->name, name) == 0) {
            return i;
        }
    }
    return -1;
}

int schema_find_class(const struct schema *schema, const char *zone)
{
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        const struct field *field = value->field;
        if (field->labels && field->subject && strcmp(field->subject, "zone") == 0 &&
            strcmp(schema_subject(value), zone) == 0) {
            return i;
        }
    }
    return -1;
}

struct event schema_event(const struct schema *schema, int index, double value)
{
    const struct field *field = schema->values[index].field;
    struct event event = event_make(field->event);
    event.index = index;
    event.value = value;
    event.alarm = field_is_state(field) && value == STATE_ON;

    struct event_value *next = event.fields;
    next->name = schema_subject(&schema->values[index]);
    next++;
    if (field->name_key) {
        next->name = field->name;
        next++;
    }
    next->number = value;
    if (field->labels) {
        next->name = field_label(field, value);
    }
    return event;
}

// Whether a pattern matches the value's path or one of its groups. A list is matched only as a
// whole, since the positions in it have meanings.
static bool pattern_matches(const char *pattern, const struct schema_value *value)
{
    char path[SCHEMA_PATH_SIZE];
    memcpy(path, value->path, sizeof path);
    char *end = value->field->list ? strrchr(path, '.') : strchr(path, '\0');
    for (; end; end = strrchr(path, '.')) {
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
        // A pattern for all zones is no mistake in a camera with no zones, so that one file can
        // serve several cameras.
        bool used = schema->zone_count == 0 && strncmp(patterns->items[pattern], "zones.*", 7) == 0;
        for (int i = 0; i < schema->value_count; i++) {
            if (pattern_matches(patterns->items[pattern], &schema->values[i])) {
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

bool schema_is_answer(const struct schema_value *value)
{
    const struct field *field = value->field;
    if (field->answer_in_zones) {
        return value->zone != WHOLE_FRAME;
    }
    return !field->fault && (field->answer || field->subject || field->kind != VALUE_GAUGE);
}

const char *schema_subject(const struct schema_value *value)
{
    if (value->field->subject_name) {
        return value->field->subject_name;
    }
    const char *dot = strchr(value->metric, '.');
    return dot ? dot + 1 : value->field->name;
}

const char *field_spoken_name(const struct field *field)
{
    const bool renamed =
        field->name_key && field->title && strcasecmp(field->title, field->name) != 0;
    return renamed ? field->title : field->name;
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
    if (!field->labels && !earlier->labels) {
        return value;
    }
    if (!field->labels || !earlier->labels) {
        return NAN;
    }
    const char *label = field_label(earlier, value);
    for (int i = 0; label && field->labels[i]; i++) {
        if (strcmp(field->labels[i], label) == 0) {
            return i;
        }
    }
    return NAN;
}
