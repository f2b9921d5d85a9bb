// Every analyzer, in the order in which they run: each may read the values of those before it, so
// rules come last. A row names the descriptor NAME_analyzer, and the struct of its settings.
#pragma once

#include "analyzer/classifier/classes.h"
#include "analyzer/health/health.h"
#include "analyzer/readings/readings.h"
#include "analyzer/rules/rules.h"
#include "analyzer/tracks/tracks.h"

// clang-format off
#define EACH_ANALYZER(row)                                                                         \
    row(health, no_settings)                                                                       \
    row(tracks, tracks_settings)                                                                   \
    row(classes, classes_settings)                                                                 \
    row(readings, readings_settings)                                                               \
    row(rules, rules_settings)
// clang-format on

#define ANALYZER_INDEX(name, settings) ANALYZER_##name,
enum { EACH_ANALYZER(ANALYZER_INDEX) ANALYZER_COUNT };

#define ANALYZER_MEMBER(name, settings) struct settings name;
struct analyzer_settings {
    EACH_ANALYZER(ANALYZER_MEMBER)
    int first_patches[ANALYZER_COUNT]; // not a key: from analyzers_list_patches()
};

extern const struct analyzer *const analyzer_table[ANALYZER_COUNT];
// The keys of all the analyzers, which stand at the top level of the configuration.
extern const struct option_table analyzer_options;

// The settings of the analyzer with this index, or NULL if it is not enabled.
const void *analyzer_settings_at(const struct analyzer_settings *settings,
                                 const struct product_settings *products, int index);

// These make the call of analyzer.h on each analyzer that is enabled.
unsigned analyzers_need(const struct analyzer_settings *settings,
                        const struct product_settings *products);
bool analyzers_describe(const struct analyzer_settings *settings,
                        const struct product_settings *products, struct schema *schema,
                        struct option_problem *problem);
bool analyzers_list_patches(struct analyzer_settings *settings,
                            const struct product_settings *products, const struct schema *schema,
                            struct patch_list *patches, struct option_problem *problem);
void analyzers_warn(const struct analyzer_settings *settings,
                    const struct product_settings *products, int width, int height);
// This makes it on every analyzer.
void analyzers_place_files(struct analyzer_settings *settings, const char *folder);
