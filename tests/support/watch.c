#include "support/watch.h"

#include "metric/plain/scene.h"
#include "report/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WIDTH = 256, MAX_HEIGHT = 192 };

int watch_setup(void **state)
{
    struct watch *watch = *state = calloc(1, sizeof *watch);
    assert_non_null(watch);
    option_table_reset(&health_options, &watch->health);
    scratch_make();
    watch->width = 128;
    watch->height = 96;
    watch->seed = 1;
    watch->schema = watch->schemas;
    memset(watch->fresh, true, sizeof watch->fresh);
    watch->report =
        (struct report){.values = watch->values, .fresh = watch->fresh, .scene = &watch->scene};
    return 0;
}

void watch_close(struct watch *watch)
{
    analyzers_close(watch->analyzers);
    store_close(watch->store);
    tally_free(watch->tally);
    watch->tally = NULL;
    watch->analyzers = NULL;
    watch->store = NULL;
}

int watch_teardown(void **state)
{
    struct watch *watch = *state;
    watch_close(watch);
    scratch_remove();
    arena_free(&watch->schemas[0].arena);
    arena_free(&watch->schemas[1].arena);
    free(watch);
    return 0;
}

struct rule_settings *watch_add_rule(struct watch *watch, const char *name)
{
    struct rule_settings *rule =
        &watch->settings.rules.rules.items[watch->settings.rules.rules.count++];
    option_reset(&rule_option, rule);
    snprintf(rule->name, sizeof rule->name, "%s", name);
    snprintf(rule->value, sizeof rule->value, "test.level");
    return rule;
}

static struct product_settings products_of(const struct watch *watch)
{
    return (struct product_settings){.scene = watch->health.common.enabled ? &watch->health.timing
                                                                           : NULL};
}

bool watch_describe(struct watch *watch)
{
    static const struct field level = {.name = "level"};
    watch->schema->value_count = 0;
    for (int i = 0; i < HEALTH_FIELD_COUNT; i++) {
        schema_add(watch->schema, WHOLE_FRAME, "health", &health_metric.fields[i], 0);
    }
    schema_add(watch->schema, WHOLE_FRAME, "test", &level, 0);
    const struct product_settings products = products_of(watch);
    return analyzers_describe(&watch->settings, &products, watch->schema, &watch->problem);
}

static void note_event(void *context, const struct event *event)
{
    struct watch *watch = context;
    if (watch->schema->values[event->index].field->fault) {
        return;
    }
    const size_t used = strlen(watch->events);
    struct text text = text_over(watch->events + used, sizeof watch->events - used);
    message_event_members(&text, event);
    text_add(&text, event->alarm ? " alarm\n" : "\n");
}

static void open_analyzers(struct watch *watch)
{
    assert_true(watch_describe(watch));
    watch->report.schema = watch->schema;
    watch->tally = tally_create(watch->schema);
    assert_non_null(watch->tally);
    const struct analyzers_request request = {
        .settings = &watch->settings,
        .products = products_of(watch),
        .schema = watch->schema,
        .tally = watch->tally,
        .store = watch->store,
        .listener = {note_event, watch},
    };
    watch->analyzers = analyzers_open(&request, &(struct error){0});
    assert_non_null(watch->analyzers);
}

void watch_open(struct watch *watch)
{
    watch_close(watch);
    watch->store = scratch_store();
    open_analyzers(watch);
}

void watch_reload(struct watch *watch)
{
    struct analyzers *previous = watch->analyzers;
    struct tally *previous_tally = watch->tally;
    watch->schema = &watch->schemas[watch->schema == watch->schemas];
    open_analyzers(watch);
    tally_inherit(watch->tally, previous_tally);
    analyzers_inherit(watch->analyzers, previous, true);
    analyzers_close(previous);
    tally_free(previous_tally);
}

// Squares of a side, in shares of the picture, each with a random value in 0..1.
static double squares(double x, double y, double side)
{
    uint32_t seed = 1 + (uint32_t)((x + 1) / side) * 7919U + (uint32_t)(y / side) * 104729U;
    seed = random_next(&seed) * 2654435761U;
    return random_next(&seed) / (double)UINT32_MAX;
}

// Smaller squares, turned by another angle for each set of lamps.
static double lamplight(double x, double y, int lamps)
{
    const double c = cos(0.4 + 0.13 * lamps), s = sin(0.4 + 0.13 * lamps);
    return squares(c * x + s * y + lamps, c * y - s * x + 2, 0.026 + 0.002 * lamps);
}

static double level_at(const struct watch *watch, int column, int row, struct staging staging)
{
    const double x = (column + 0.5) / watch->width, y = (row + 0.5) / watch->height;
    if (x < staging.cover) {
        return 120;
    }
    double level = 0;
    for (int dx = -staging.blur; dx <= staging.blur; dx++) {
        const double at = x + staging.shift + (double)dx / watch->width;
        const double day = 60 + 100 * squares(at, y, 0.11) + 50 * squares(at, y, 0.043);
        const double lamp = staging.night > 0 ? lamplight(at, y, staging.lamps) : 0;
        level += day + staging.night * ((20 + 200 * lamp * lamp) * x - day);
    }
    const double light = (1 - staging.dimming) * (1 - staging.shadows * squares(x + 7, y, 0.06));
    return level / (2 * staging.blur + 1) * light + staging.glare;
}

void watch_for(struct watch *watch, double seconds, struct staging staging)
{
    static int levels[MAX_WIDTH * MAX_HEIGHT];
    static uint8_t pixels[MAX_WIDTH * MAX_HEIGHT];
    const int count = watch->width * watch->height;
    assert_in_range(count, 1, COUNT_OF(pixels));
    for (int i = 0; i < count; i++) {
        levels[i] = (int)level_at(watch, i % watch->width, i / watch->width, staging);
    }
    struct report *report = &watch->report;
    report->width = watch->width;
    report->height = watch->height;
    watch->raised = 0;
    for (long frame = 0; frame < lround(seconds * WATCH_FPS); frame++) {
        if (!staging.frozen) {
            for (int i = 0; i < count; i++) {
                const int level = levels[i] + (int)(random_next(&watch->seed) & 3);
                pixels[i] = CLAMP(level, 0, UINT8_MAX);
            }
            plain_scene(pixels, watch->width, watch->height, &watch->scene);
        }
        analyzers_frame(watch->analyzers, report);
        report->time += 1.0 / WATCH_FPS;
        for (int i = WATCH_STATES; i < watch->schema->value_count; i++) {
            watch->raised |= (unsigned)(report->values[i] == STATE_ON) << (i - WATCH_STATES);
        }
    }
}

enum state watch_state(const struct watch *watch, const char *name)
{
    const int index = schema_find_state(watch->schema, name);
    assert_true(index >= 0);
    return state_from_value(watch->values[index]);
}
