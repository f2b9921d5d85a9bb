#include "analyzer/readings/resources.h"

#include "analyzer/readings/kept_counters.h"

#include <stdlib.h>

void readings_unload(void *loaded)
{
    struct readings_resources *resources = loaded;
    arena_free(&resources->arena);
    free(resources);
}

// Only a daemon keeps counters. A recording is of another time than the value that one was told.
static void load_reading(struct readings_resources *resources, int index,
                         const struct reading_settings *reading, struct store *store)
{
    static const uint8_t *const weights[] = {[READING_DIAL] = dial_weights,
                                             [READING_WHEELS] = wheel_weights,
                                             [READING_SEGMENTS] = segment_weights};
    struct arena *arena = &resources->arena;
    if (!resources->networks[reading->type]) {
        resources->networks[reading->type] = network_load(weights[reading->type], arena);
    }
    if (reading->type == READING_DIAL) {
        resources->pointers[index] = arena_alloc(arena, sizeof(struct pointer_model));
    }
    if (resources->pointers[index] && reading_examples(reading)[0]) {
        taught_read_examples(reading_examples(reading), resources->pointers[index]);
    }
    if (store && reading_is_counter(reading)) {
        resources->record = store_record(store, "counters", KEPT_COUNTERS_BYTES);
        if (reading->folder[0]) {
            resources->told[index] = taught_read_value(reading->folder);
        }
    }
}

void *readings_load(const struct analyzer_context *context, struct error *error)
{
    const struct readings_settings *settings = context->settings;
    struct readings_resources *resources = calloc(1, sizeof *resources);
    if (!resources) {
        error_no_memory(error);
        return NULL;
    }
    for (int i = 0; i < settings->readings.count; i++) {
        load_reading(resources, i, &settings->readings.items[i], context->store);
    }
    if (resources->arena.failed) {
        readings_unload(resources);
        error_no_memory(error);
        return NULL;
    }
    return resources;
}
