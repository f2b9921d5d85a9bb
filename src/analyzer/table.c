#include "analyzer/table.h"

#include "analyzer/classifier/classes.h"
#include "analyzer/health/health.h"
#include "analyzer/rules/rules.h"
#include "analyzer/tracks/tracks.h"

// Each may read the values of those before it.
static const struct analyzer *const table[] = {&health_analyzer, &tracks_analyzer,
                                               &classes_analyzer, &rules_analyzer};

struct analyzers {
    struct arena arena;
    void *states[COUNT_OF(table)]; // NULL if it is not enabled
};

bool analyzers_describe(const struct analyzer_settings *settings, struct schema *schema,
                        struct option_problem *problem)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (table[i]->size(settings) > 0 && !table[i]->describe(settings, schema, problem)) {
            return false;
        }
    }
    return true;
}

struct analyzers *analyzers_open(const struct analyzer_settings *settings,
                                 const struct schema *schema, struct store *store,
                                 struct error *error)
{
    struct analyzers opened = {0};
    struct analyzers *analyzers = arena_alloc(&opened.arena, sizeof *analyzers);
    for (size_t i = 0; analyzers && i < COUNT_OF(table); i++) {
        const size_t size = table[i]->size(settings);
        opened.states[i] = size > 0 ? arena_alloc(&opened.arena, size) : NULL;
        if (size > 0 &&
            !(opened.states[i] && table[i]->open(opened.states[i], settings, schema, store))) {
            analyzers = NULL;
        }
    }
    if (!analyzers) {
        arena_free(&opened.arena);
        error_no_memory(error);
        return NULL;
    }
    *analyzers = opened;
    return analyzers;
}

void analyzers_close(struct analyzers *analyzers)
{
    if (analyzers) {
        struct arena arena = analyzers->arena;
        arena_free(&arena);
    }
}

void analyzers_frame(struct analyzers *analyzers, struct report *report)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (analyzers->states[i]) {
            table[i]->analyze(analyzers->states[i], report);
        }
    }
}

void analyzers_interrupt(struct analyzers *analyzers)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (analyzers->states[i]) {
            table[i]->interrupt(analyzers->states[i]);
        }
    }
}

void analyzers_inherit(struct analyzers *analyzers, const struct analyzers *previous)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (analyzers->states[i] && previous->states[i]) {
            table[i]->inherit(analyzers->states[i], previous->states[i]);
        }
    }
}

void analyzers_relearn(struct analyzers *analyzers)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (analyzers->states[i] && table[i]->relearn) {
            table[i]->relearn(analyzers->states[i]);
        }
    }
}
