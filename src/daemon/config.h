// The whole configuration, read and checked. It does not change afterwards.
#pragma once

#include "camera/settings.h"
#include "daemon/edits.h"
#include "daemon/identity.h"
#include "daemon/sink_table.h"

enum { CONFIG_MAX_SETS = 256 };

// Where a configuration comes from. Each part overrides those before it.
struct config_origin {
    const char *path;                  // NULL for the built-in defaults
    const char *sets[CONFIG_MAX_SETS]; // "key=value"
    int set_count;
    const char *source;      // a path that replaces the source, or NULL
    bool starts;             // a daemon is about to, so one that is running is another camera
    const struct edit *edit; // in place of the page's saved edits, or NULL
};

struct config {
    char name[OPTION_NAME_SIZE];
    struct camera_settings camera;
    struct sink_settings sinks;

    // Derived from the settings above.
    char alias[OPTION_NAME_SIZE]; // the name, had the origin not replaced the source
    struct identity identity;
    struct schema schema;
    struct edits edits;
    json_t *setup; // from edits_merge()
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
// Whether some enabled sink may ask for pictures or points.
bool config_inspects(const struct config *config);
// Takes NULL.
void config_free(struct config *config);
