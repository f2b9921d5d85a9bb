// Turns reports into states: the camera's health and the user's rules.
#pragma once

#include "base/error.h"
#include "base/option.h"
#include "model/report.h"

enum { MAX_RULES = 64 };

struct rule_settings {
    char name[OPTION_NAME_SIZE];
    char value[SCHEMA_PATH_SIZE];
    double above, below, release; // NAN if not given
    double on_delay, off_delay;
    bool needs_light;
};

struct rule_list {
    int count;
    struct rule_settings items[MAX_RULES];
};

// One item of the top-level list `rules`.
extern const struct option_spec rule_option;

struct health_settings;

// Both must outlive the judge.
struct analyzer_settings {
    const struct health_settings *health; // the `health` member of the metrics' settings
    const struct rule_list *rules;
};

// Adds the states to a schema that has its values. Refuses a rule on a value that does not exist,
// and a name used twice, with a key such as "rules.[2].value".
bool analyzers_describe(const struct analyzer_settings *settings, struct schema *schema,
                        struct option_problem *problem);

struct analyzers;

// Keeps the learned reference in `state_folder`, or nowhere if that is NULL.
struct analyzers *analyzers_open(const struct analyzer_settings *settings,
                                 const struct schema *schema, const char *state_folder,
                                 struct error *error);
// Takes NULL.
void analyzers_close(struct analyzers *analyzers);

// Fills the report's states, and the health values that need the reference. Delays are measured on
// report->time, which must be monotonic.
void analyzers_frame(struct analyzers *analyzers, struct report *report);
// The camera is gone: every state is unknown until frames come again, perhaps of another size.
void analyzers_interrupt(struct analyzers *analyzers);
// Forgets the reference and learns the scene again.
void analyzers_relearn(struct analyzers *analyzers);
// Takes over the states and running delays of the judge before a reload, so that none flickers.
void analyzers_inherit(struct analyzers *analyzers, const struct analyzers *previous);
