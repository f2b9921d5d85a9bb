#include "analyzer/analyzers.h"

#include <stdlib.h>

// A frame's report has room for a change of every value, and for this many other events.
enum { SPARE_EVENTS = 1024 };

struct analyzers {
    struct analyzer_context contexts[ANALYZER_COUNT]; // with no settings if it is not enabled
    void *states[ANALYZER_COUNT];                     // NULL if it is not enabled
    struct arena arena;                               // of the states
    struct analyzer_output output;
    struct event_list events;
    double time;          // of the last frame, or NAN if the next one does not follow it
    struct marks marks;   // of the last frame that was inspected
    const char **reasons; // for the report; in the arena
    struct announcement announcements[];
};

static bool load(struct analyzers *analyzers, int index, const struct analyzers_request *request,
                 struct error *error)
{
    const struct analyzer *analyzer = analyzer_table[index];
    struct analyzer_context *context = &analyzers->contexts[index];
    *context = (struct analyzer_context){
        .settings = analyzer_settings_at(request->settings, &request->products, index),
        .products = request->products,
        .schema = request->schema,
        .first_value = -1,
        .first_patch = request->settings->first_patches[index],
        .output = &analyzers->output,
        .store = request->store,
        .arena = &analyzers->arena,
    };
    if (analyzer->field_count > 0) {
        context->first_value = schema_index(request->schema, analyzer->fields, WHOLE_FRAME, NULL);
    }
    if (!context->settings || !analyzer->load) {
        return true;
    }
    context->resources = analyzer->load(context, error);
    return context->resources != NULL;
}

struct analyzers *analyzers_open(const struct analyzers_request *request, struct error *error)
{
    const size_t announcement_bytes = request->schema->value_count * sizeof(struct announcement);
    struct analyzers *analyzers = calloc(1, sizeof *analyzers + announcement_bytes);
    if (!analyzers) {
        error_no_memory(error);
        return NULL;
    }
    analyzers->output = (struct analyzer_output){request->schema, request->tally, request->listener,
                                                 analyzers->announcements, &analyzers->events};
    analyzers->events.capacity = request->schema->value_count + SPARE_EVENTS;
    analyzers->events.items = calloc(analyzers->events.capacity, sizeof(struct event));
    if (!analyzers->events.items) {
        error_no_memory(error);
        analyzers_close(analyzers);
        return NULL;
    }
    bool loaded = true;
    for (int i = 0; loaded && i < ANALYZER_COUNT; i++) {
        loaded = load(analyzers, i, request, error);
    }
    if (!loaded || !analyzers_restart(analyzers, error)) {
        analyzers_close(analyzers);
        return NULL;
    }
    return analyzers;
}

void analyzers_close(struct analyzers *analyzers)
{
    if (!analyzers) {
        return;
    }
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzers->contexts[i].resources) {
            analyzer_table[i]->unload(analyzers->contexts[i].resources);
        }
    }
    arena_free(&analyzers->arena);
    free(analyzers->events.items);
    free(analyzers);
}

bool analyzers_restart(struct analyzers *analyzers, struct error *error)
{
    arena_free(&analyzers->arena);
    analyzers->arena = (struct arena){0};
    analyzers->time = NAN;
    output_clear(&analyzers->output);
    const size_t value_count = analyzers->output.schema->value_count;
    analyzers->reasons = arena_alloc(&analyzers->arena, value_count * sizeof(const char *));
    if (analyzers->arena.failed) {
        return error_no_memory(error);
    }
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (!analyzers->contexts[i].settings) {
            continue;
        }
        analyzers->states[i] = analyzer_table[i]->open(&analyzers->contexts[i]);
        if (!analyzers->states[i]) {
            return error_no_memory(error);
        }
    }
    return true;
}

bool analyzers_check_size(const struct analyzers *analyzers, int width, int height,
                          struct error *error)
{
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        const struct analyzer_context *context = &analyzers->contexts[i];
        if (context->settings && analyzer_table[i]->check_size &&
            !analyzer_table[i]->check_size(context, width, height, error)) {
            return false;
        }
    }
    return true;
}

void *analyzers_resources(const struct analyzers *analyzers, const struct analyzer *analyzer)
{
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzer_table[i] == analyzer) {
            return analyzers->contexts[i].resources;
        }
    }
    return NULL;
}

void analyzers_draw(struct analyzers *analyzers, struct report *report)
{
    analyzers->marks.count = 0;
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzers->states[i] && analyzer_table[i]->draw) {
            analyzer_table[i]->draw(analyzers->states[i], report, &analyzers->marks);
        }
    }
    report->marks = &analyzers->marks;
}

static void clear_outdated_reasons(struct report *report)
{
    for (int i = 0; i < report->schema->value_count; i++) {
        if (!isnan(report->values[i])) {
            report->reasons[i] = NULL;
        }
    }
}

void analyzers_frame(struct analyzers *analyzers, struct report *report)
{
    if (!isnan(analyzers->time)) {
        tally_advance(analyzers->output.tally, report->time - analyzers->time);
    }
    analyzers->time = report->time;
    report->reasons = analyzers->reasons;
    output_begin_frame(&analyzers->output, report);
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzers->states[i]) {
            analyzer_table[i]->analyze(analyzers->states[i], report);
        }
    }
    clear_outdated_reasons(report);
    report->events = analyzers->events;
    report->marks = NULL;
    if (report->plane.pixels) {
        analyzers_draw(analyzers, report);
    }
}

static void interrupt_each(struct analyzers *analyzers)
{
    analyzers->time = NAN;
    tally_stop(analyzers->output.tally);
    for (int i = 0; i < analyzers->output.schema->value_count; i++) {
        analyzers->reasons[i] = NULL;
    }
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzers->states[i] && analyzer_table[i]->interrupt) {
            analyzer_table[i]->interrupt(analyzers->states[i]);
        }
    }
}

void analyzers_interrupt(struct analyzers *analyzers)
{
    interrupt_each(analyzers);
    output_announce_unknown(&analyzers->output);
}

void analyzers_inherit(struct analyzers *analyzers, const struct analyzers *previous,
                       bool same_frames)
{
    analyzers->time = previous->time;
    output_inherit(&analyzers->output, &previous->output);
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzers->states[i] && previous->states[i] && analyzer_table[i]->inherit) {
            analyzer_table[i]->inherit(analyzers->states[i], previous->states[i]);
        }
    }
    if (!same_frames) {
        interrupt_each(analyzers);
    }
}

void analyzers_relearn(struct analyzers *analyzers)
{
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzers->states[i] && analyzer_table[i]->relearn) {
            analyzer_table[i]->relearn(analyzers->states[i]);
        }
    }
}

void analyzers_finish(struct analyzers *analyzers)
{
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzers->states[i] && analyzer_table[i]->finish) {
            analyzer_table[i]->finish(analyzers->states[i]);
        }
    }
}

bool analyzers_observe(const struct analyzers *analyzers, const struct report *report,
                       struct lesson *lesson, struct error *error)
{
    for (int i = 0; i < ANALYZER_COUNT; i++) {
        if (analyzer_table[i]->learner == lesson->learner && lesson->learner->observe) {
            return lesson->learner->observe(analyzers->states[i], report, lesson, error);
        }
    }
    return true;
}
