// Every analyzer that is enabled, run in order. The calls are those of analyzer.h.
#pragma once

#include "analyzer/analyzer.h"

struct analyzers;

bool analyzers_describe(const struct analyzer_settings *settings, struct schema *schema,
                        struct option_problem *problem);
// What the arguments point to must outlive the result.
struct analyzers *analyzers_open(const struct analyzer_settings *settings,
                                 const struct schema *schema, struct store *store,
                                 struct error *error);
// Takes NULL.
void analyzers_close(struct analyzers *analyzers);
void analyzers_frame(struct analyzers *analyzers, struct report *report);
void analyzers_interrupt(struct analyzers *analyzers);
void analyzers_inherit(struct analyzers *analyzers, const struct analyzers *previous);
void analyzers_relearn(struct analyzers *analyzers);
