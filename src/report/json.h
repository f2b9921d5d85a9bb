// Reports, summaries and events as strict JSON: one line each, with no newline at its end.
#pragma once

#include "base/text.h"
#include "model/report.h"

// `input` may be NULL.
void json_report(struct text *text, const struct report *report, const char *input,
                 bool with_points);
void json_summary(struct text *text, const struct summary *summary);
void json_event(struct text *text, const struct schema *schema, const struct event *event);

// A capacity that holds any of the three for this schema, given no input and no points.
size_t json_capacity(const struct schema *schema);
