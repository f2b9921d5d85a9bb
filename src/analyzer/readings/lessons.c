#include "analyzer/readings/lessons.h"

#include "analyzer/readings/fields.h"
#include "analyzer/readings/instrument.h"
#include "analyzer/readings/taught_files.h"
#include "base/clock.h"

static bool name_reading(const struct schema *schema, int index, char name[SCHEMA_PATH_SIZE])
{
    const struct field *field = schema->values[index].field;
    if (!field->reading) {
        return false;
    }
    snprintf(name, SCHEMA_PATH_SIZE, "%s", field->name);
    return true;
}

static const struct reading_settings *reading_of(const struct learner_context *context,
                                                 const struct lesson *lesson)
{
    const struct readings_settings *settings = context->settings;
    const char *name = context->schema->values[lesson->index].field->name;
    return &settings->readings.items[reading_find(&settings->readings, name)];
}

static bool check_on_scale(const struct reading_settings *reading, double value,
                           struct error *error)
{
    double least = 0;
    double most = reading->turn;
    if (reading->type != READING_DIAL) {
        most = pow(10, reading->digits - reading->decimals);
    } else if (isnan(reading->turn)) {
        least = reading->marks.items[0].items[SCALE_MARK_VALUE];
        most = reading->marks.items[reading->marks.count - 1].items[SCALE_MARK_VALUE];
    }
    if (reading->type == READING_SEGMENTS && !reading_is_counter(reading)) {
        least = -most / 10;
    }
    if (value < least || value > most) {
        return error_set(error, EX_USAGE,
                         "%.12g is off the scale of %s; give a value from %.12g to %.12g", value,
                         reading->name, least, most);
    }
    return true;
}

static bool parse(const struct learner_context *context, const char *value, struct lesson *lesson,
                  struct error *error)
{
    const struct reading_settings *reading = reading_of(context, lesson);
    if (!learner_parse_number(value, &lesson->truth, error)) {
        return false;
    }
    lesson->needs_picture = !reading_is_counter(reading);
    return check_on_scale(reading, lesson->truth, error);
}

struct dial_sample {
    bool shows_dial;
    struct dial_example example;
};

static bool observe(const void *state, const struct report *report, struct lesson *lesson,
                    struct error *error)
{
    (void)report;
    (void)error;
    const struct instrument_list *instruments = state;
    struct dial_sample *sample = lesson->sample;
    for (int i = 0; i < instruments->count; i++) {
        const struct instrument *instrument = &instruments->items[i];
        const struct dial *dial = &instrument->dial;
        if (instrument->value_index != lesson->index) {
            continue;
        }
        lesson->reason = instrument->doubt;
        if (!dial->is_blank) {
            sample->shows_dial = true;
            sample->example.rings = dial->rings;
            sample->example.direction = dial_direction_of(dial, lesson->truth);
        }
    }
    return true;
}

static bool check_lesson(const struct learner_context *context, const struct lesson *lesson,
                         struct error *error)
{
    const struct reading_settings *reading = reading_of(context, lesson);
    const char *folder = lesson->needs_picture ? reading_examples(reading) : reading->folder;
    const struct dial_sample *sample = lesson->sample;
    if (lesson->needs_picture && reading_is_counter(reading)) {
        return error_set(error, EX_USAGE,
                         "%s is a counter, and takes no examples; give its present value with no "
                         "picture, or check pictures with --test",
                         reading->name);
    }
    if (lesson->needs_picture && reading->type != READING_DIAL) {
        return error_set(error, EX_USAGE,
                         "%s is a row of digits, and only dials take examples; if it is misread, "
                         "check its box and its `digits`",
                         reading->name);
    }
    if (!folder[0]) {
        return error_set(error, EX_CONFIG, "there is no state folder to keep this in; set `%s`",
                         lesson->needs_picture ? "examples" : "state_dir");
    }
    if (lesson->needs_picture && !sample->shows_dial) {
        return error_set(error, EX_DATAERR,
                         "%s shows nothing of the dial %s; teach it when the dial can be seen",
                         lesson->picture ? lesson->picture : "the picture", reading->name);
    }
    return true;
}

static bool store_lesson(const struct learner_context *context, const struct lesson *lesson,
                         struct error *error)
{
    const struct reading_settings *reading = reading_of(context, lesson);
    const struct dial_sample *sample = lesson->sample;
    char path[PATH_MAX];
    if (lesson->needs_picture) {
        if (!taught_write_example(reading_examples(reading), &sample->example, path, error)) {
            return false;
        }
        learner_say(context, "%s: an example of %.12g is in %s", reading->name, lesson->truth,
                    path);
        return true;
    }
    const struct told_value told = {lesson->truth, clock_unix()};
    if (!taught_write_value(reading->folder, told, path, error)) {
        return false;
    }
    learner_say(context, "%s: it counts on from %.12g", reading->name, lesson->truth);
    return true;
}

static bool learn(const struct learner_context *context, const struct lesson *lessons, int count,
                  struct error *error)
{
    for (int i = 0; i < count; i++) {
        if (!check_lesson(context, &lessons[i], error)) {
            return false;
        }
    }
    for (int i = 0; i < count; i++) {
        if (!store_lesson(context, &lessons[i], error)) {
            return false;
        }
    }
    return true;
}

static const char *item_folder(const void *values, int item)
{
    const struct readings_settings *settings = values;
    return settings->readings.items[item].folder;
}

const struct learner readings_learner = {
    .noun = "reading",
    .name = name_reading,
    .parse = parse,
    .sample_size = sizeof(struct dial_sample),
    .observe = observe,
    .learn = learn,
    .reloads = true,
    .list_key = "readings",
    .item_folder = item_folder,
};
