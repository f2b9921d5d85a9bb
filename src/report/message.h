// Reports, summaries and events as strict JSON: one line each, with no newline at its end. They are
// written on the frame loop, so they allocate nothing.
#pragma once

#include "base/text.h"
#include "model/report.h"

// `input` may be NULL.
void message_report(struct text *text, const struct report *report, const char *input,
                    bool with_points);
// The start of a summary or an event, up to its `time`. A comma, its members and a brace follow.
void message_head(struct text *text, uint64_t run, uint64_t seq, double time);
// What follows an event's head: a comma and its `id`, which is null for 0.
void message_event_id(struct text *text, uint64_t id);
void message_summary_members(struct text *text, const struct summary *summary);
// What an event says, with no braces and no outer commas: "line":"door","direction":"in","total":7
void message_event_members(struct text *text, const struct event *event);
// Adds a last member that is true to the whole JSON of an event.
void message_add_flag(struct text *json, const char *name);
// Whether the JSON of an event says that a state has turned on.
bool message_is_alarm(const char *json);

// A capacity that holds any event of this schema.
size_t message_event_capacity(const struct schema *schema);
// One that holds any summary or event.
size_t message_summary_capacity(const struct schema *schema);
// One that holds any of the three, given no input and no points. A report that has very many
// events then lists only the first.
size_t message_capacity(const struct schema *schema);
