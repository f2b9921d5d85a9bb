// The whole configuration, read and checked. It does not change afterwards.
#pragma once

#include "app/config_origin.h"
#include "judge/judge.h"
#include "pipeline/settings.h"
#include "sink/table.h"
#include "source/source.h"

struct config {
    char name[OPTION_NAME_SIZE];
    struct source_settings source;
    struct pipeline_settings pipeline;
    struct rule_list rules;
    struct sink_settings sinks;

    // Derived from the settings above.
    struct judge_settings judge;
    struct schema schema;
    struct arena arena;
};

// The keys at the top level of the file.
extern const struct option_table config_options;

// Free the result with config_free().
struct config *config_load(const struct config_origin *origin, struct error *error);
// Takes NULL.
void config_free(struct config *config);
