#include "model/tally.h"

#include <math.h>

struct tally *tally_create(const struct schema *schema)
{
    struct arena arena = {0};
    struct tally *tally = arena_alloc(&arena, sizeof *tally);
    int *indexes = arena_alloc(&arena, schema->value_count * sizeof *indexes);
    double *values = arena_alloc(&arena, schema->value_count * sizeof *values);
    bool *running = arena_alloc(&arena, schema->value_count * sizeof *running);
    if (arena.failed) {
        arena_free(&arena);
        return NULL;
    }
    *tally = (struct tally){schema, indexes, .values = values, .running = running, .arena = arena};
    for (int i = 0; i < schema->value_count; i++) {
        if (field_is_kept(schema->values[i].field)) {
            indexes[tally->count++] = i;
        }
    }
    tally_clear(tally);
    return tally;
}

void tally_free(struct tally *tally)
{
    if (tally) {
        struct arena arena = tally->arena;
        arena_free(&arena);
    }
}

void tally_clear(struct tally *tally)
{
    for (int i = 0; i < tally->schema->value_count; i++) {
        const bool counter = tally->schema->values[i].field->kind == VALUE_COUNTER;
        tally->values[i] = counter ? 0 : NAN;
    }
    tally_stop(tally);
    tally->watched = 0;
}

// This is added to a label's last value once the label has become unknown. Labels are whole
// numbers, so one stored number holds both facts.
static const double LAPSED = 0.5;

void tally_keep_label(struct tally *tally, int index, double value)
{
    if (isnan(value)) {
        value = tally_last_label(tally, index) + LAPSED;
    }
    tally->values[index] = value;
}

double tally_last_label(const struct tally *tally, int index)
{
    return floor(tally->values[index]);
}

bool tally_label_stands(const struct tally *tally, int index, double value)
{
    return tally->values[index] == value;
}

static void inherit_label(struct tally *tally, int index, const struct tally *previous, int from)
{
    const double last = tally_last_label(previous, from);
    tally->values[index] =
        field_carry(tally->schema->values[index].field, previous->schema->values[from].field, last);
    if (!tally_label_stands(previous, from, last)) {
        tally_keep_label(tally, index, NAN);
    }
}

void tally_advance(struct tally *tally, double seconds)
{
    tally->watched += seconds;
    for (int i = 0; i < tally->count; i++) {
        const int index = tally->indexes[i];
        if (tally->running[index]) {
            tally->values[index] += seconds;
        }
    }
}

void tally_stop(struct tally *tally)
{
    for (int i = 0; i < tally->count; i++) {
        tally->running[tally->indexes[i]] = false;
    }
}

void tally_inherit(struct tally *tally, const struct tally *previous)
{
    tally->watched = previous->watched;
    for (int i = 0; i < tally->count; i++) {
        const int index = tally->indexes[i];
        const struct schema_value *value = &tally->schema->values[index];
        const int from = schema_find(previous->schema, value->path);
        if (from < 0 || previous->schema->values[from].field->kind != value->field->kind) {
            continue;
        }
        if (value->field->kind == VALUE_LABEL) {
            inherit_label(tally, index, previous, from);
        } else {
            tally->values[index] = previous->values[from];
            tally->running[index] = previous->running[from];
        }
    }
}
