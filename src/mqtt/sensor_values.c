#include "mqtt/sensor_values.h"

#include <string.h>

// After an announcement the values are sent again this much later, because Home Assistant
// subscribes only a moment after reading it.
static const double REPEAT_SECONDS = 5;
enum { SIGNIFICANT_DIGITS = 3, NUMBER_BYTES = 32 };

void sensor_values_init(struct sensor_values *values, const struct schema *schema, double interval,
                        struct arena *arena)
{
    size_t capacity = NUMBER_BYTES;
    for (int i = 0; i < schema->value_count; i++) {
        capacity += strlen(schema->values[i].path) + NUMBER_BYTES;
    }
    char *buffer = arena_alloc(arena, capacity);
    *values = (struct sensor_values){
        .schema = schema,
        .interval = interval,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .numbers = arena_alloc(arena, schema->value_count * sizeof(double)),
        .text = buffer ? text_over(buffer, capacity) : (struct text){0},
        .due = INFINITY,
    };
}

void sensor_values_post(struct sensor_values *values, const struct summary *summary)
{
    pthread_mutex_lock(&values->lock);
    values->known = summary;
    for (int i = 0; summary && i < values->schema->value_count; i++) {
        const struct field *field = values->schema->values[i].field;
        // An instrument's reading, or how many are inside, is wanted as it is now.
        const bool is_averaged = field->kind == VALUE_GAUGE && !field->reading && !field->kept;
        values->numbers[i] = is_averaged ? summary->mean[i] : summary->last[i];
    }
    pthread_mutex_unlock(&values->lock);
}

void sensor_values_restart(struct sensor_values *values)
{
    values->due = 0;
    values->repeats = true;
}

// A count keeps every digit: 1,004 things are not 1,000.
static double rounded(const struct field *field, double number)
{
    if (field->reading) {
        return number;
    }
    if (field->whole || field->kind == VALUE_COUNTER || number == 0) {
        return round(number);
    }
    const double scale = pow(10, SIGNIFICANT_DIGITS - 1 - floor(log10(fabs(number))));
    return round(number * scale) / scale;
}

static void write_message(struct sensor_values *values)
{
    struct text *text = &values->text;
    text_clear(text);
    text_add(text, "{");
    for (int i = 0; i < values->schema->value_count; i++) {
        const struct schema_value *value = &values->schema->values[i];
        const double number = values->numbers[i];
        if (value->omitted || value->field->kind == VALUE_LABEL) {
            continue;
        }
        text_printf(text, "%s\"%s\":", text->length > 1 ? "," : "", value->path);
        text_json_number(text, rounded(value->field, number));
    }
    text_add(text, "}");
}

const struct text *sensor_values_take(struct sensor_values *values, double now)
{
    if (now < values->due) {
        return NULL;
    }
    pthread_mutex_lock(&values->lock);
    const bool known = values->known;
    if (known) {
        write_message(values);
        double wait = values->interval;
        if (values->repeats) {
            wait = fmin(wait, REPEAT_SECONDS);
        }
        values->due = now + wait;
        values->repeats = false;
    }
    pthread_mutex_unlock(&values->lock);
    return known ? &values->text : NULL;
}
