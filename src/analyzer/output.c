#include "analyzer/output.h"

void output_raise(const struct analyzer_output *output, const struct event *event)
{
    struct event_list *events = output->events;
    if (events->count < events->capacity) {
        events->items[events->count++] = *event;
    }
    if (output->listener.on_event) {
        output->listener.on_event(output->listener.context, event);
    }
}

double output_count(const struct analyzer_output *output, struct report *report, int index,
                    double amount)
{
    output->tally->values[index] += amount;
    report_set(report, index, output->tally->values[index]);
    return output->tally->values[index];
}

void output_run_timer(const struct analyzer_output *output, int index, bool running)
{
    output->tally->running[index] = running;
}

static bool same_label(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void announce(const struct analyzer_output *output, int index, double value,
                     const struct event_value *details)
{
    const struct field *field = output->schema->values[index].field;
    struct announcement *last = &output->announcements[index];
    if (same_label(value, last->value) || !field->event) {
        return;
    }
    struct event event = schema_event(output->schema, index, value);
    for (int i = LABEL_EVENT_DETAILS; details && i < event.type->field_count; i++) {
        event.fields[i] = details[i - LABEL_EVENT_DETAILS];
    }
    // The run before this one has raised the alarm, and nothing has been said of it since.
    const bool raised_before =
        event.alarm && !last->made && tally_label_stands(output->tally, index, value);
    *last = (struct announcement){.made = true, .value = value};
    if (field->kept && isnan(value)) {
        tally_keep_label(output->tally, index, NAN);
    }
    if (!raised_before) {
        output_raise(output, &event);
    }
}

void output_set_label(const struct analyzer_output *output, struct report *report, int index,
                      double value, const struct event_value *details)
{
    report_set(report, index, value);
    announce(output, index, value, details);
    if (output->schema->values[index].field->kept && !isnan(value)) {
        tally_keep_label(output->tally, index, value);
    }
}

void output_set_state(const struct analyzer_output *output, struct report *report, int index,
                      enum state state)
{
    output_set_label(output, report, index, state_value(state), NULL);
}

void output_clear(const struct analyzer_output *output)
{
    for (int i = 0; i < output->schema->value_count; i++) {
        output->announcements[i] = (struct announcement){.value = NAN};
    }
}

void output_begin_frame(const struct analyzer_output *output, struct report *report)
{
    output->events->count = 0;
    const struct tally *tally = output->tally;
    for (int i = 0; i < tally->count; i++) {
        const int index = tally->indexes[i];
        if (output->schema->values[index].field->kind == VALUE_COUNTER) {
            report_set(report, index, tally->values[index]);
        }
    }
}

void output_announce_unknown(const struct analyzer_output *output)
{
    for (int i = 0; i < output->schema->value_count; i++) {
        announce(output, i, NAN, NULL);
    }
}

void output_inherit(const struct analyzer_output *output, const struct analyzer_output *previous)
{
    for (int i = 0; i < output->schema->value_count; i++) {
        const struct schema_value *value = &output->schema->values[i];
        if (value->field->kind != VALUE_LABEL) {
            continue;
        }
        const int from = schema_find(previous->schema, value->path);
        if (from >= 0) {
            const struct announcement *last = &previous->announcements[from];
            const struct field *earlier = previous->schema->values[from].field;
            output->announcements[i] =
                (struct announcement){last->made, field_carry(value->field, earlier, last->value)};
        }
    }
}
