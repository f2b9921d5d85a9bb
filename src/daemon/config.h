// The whole configuration, read and checked. It does not change afterwards.
#pragma once

#include "analyzer/analyzer.h"
#include "daemon/config_origin.h"
#include "daemon/sink_table.h"
#include "pipeline/settings.h"
#include "source/source.h"

struct config {
    char name[OPTION_NAME_SIZE];
    struct source_settings source;
    struct pipeline_settings pipeline;
    struct rule_list rules;
    struct sink_settings sinks;

    // Derived from the settings above.
    char alias[OPTION_NAME_SIZE]; // the name, had the origin not replaced the source
    struct analyzer_settings analyzers;
    struct schema schema;
    struct arena arena;
};

// The keys at the top level of the file.
extern const struct option_table config_options;

// Free the result with config_free().
struct config *config_load(const struct config_origin *origin, struct error *error);
// The same, given the contents of the origin's file.
struct config *config_parse(const char *bytes, size_t size, const struct config_origin *origin,
                            struct error *error);
// Checks the files that the sinks' settings name.
bool config_verify(const struct config *config, struct error *error);
// Takes NULL.
void config_free(struct config *config);

// Whether the same part of two configurations holds the same settings.
bool config_same(const void *a, const void *b, size_t size);
