// The whole configuration, read and checked. It does not change afterwards.
#pragma once

#include "actions/settings.h"
#include "camera/settings.h"
#include "daemon/edits.h"
#include "daemon/folder.h"
#include "ledger/history/settings.h"
#include "mqtt/mqtt.h"
#include "web/http.h"

#include <stdatomic.h>

enum { CONFIG_MAX_FILES = 16, CONFIG_MAX_SETS = 256 };

// Where a configuration comes from. Each part overrides those before it.
struct config_origin {
    const char *paths[CONFIG_MAX_FILES]; // with none, the built-in defaults apply
    int path_count;
    const char *sets[CONFIG_MAX_SETS]; // "key=value"
    int set_count;
    const char *source;      // a path that replaces the source, or NULL
    const struct edit *edit; // in place of the page's saved edits, or NULL
};

struct config {
    char name[OPTION_NAME_SIZE];
    struct camera_settings camera;
    struct action_list actions;
    struct history_settings history;
    struct http_settings http;
    struct mqtt_settings mqtt;

    // Derived from the settings above.
    struct camera_folder folder;
    // The folder for everything that is taught, or "".
    char examples[STORE_PATH_SIZE + sizeof "/" FOLDER_EXAMPLES];
    struct schema schema;
    struct edits edits;
    json_t *setup; // from edits_merge()

    // References besides the owner's. Each holder calls config_free(), and the last call frees it.
    atomic_int holders;
};

// The keys at the top level of the file.
extern const struct option_table config_options;

// A configuration is loaded in two steps, because its files decide which camera folder holds the
// rest of it: the page's edits and what was taught. Neither step changes anything on the disk. The
// origin must outlive the draft.
struct config_draft;
struct config_draft *config_begin(const struct config_origin *origin, struct error *error);
// The result points into the draft.
struct folder_query config_query(const struct config_draft *draft);
// Adds what the folder holds, and frees the draft. Free the result with config_free().
struct config *config_finish(struct config_draft *draft, const struct camera_folder *folder,
                             struct error *error);

// For a draft that is not to be finished.
void config_abandon(struct config_draft *draft);

// Both steps, for a command other than `run`. It finds the camera's folder itself.
struct config *config_load(const struct config_origin *origin, struct error *error);
// The same, given the contents of the origin's first file.
struct config *config_parse(const char *bytes, size_t size, const struct config_origin *origin,
                            struct error *error);
// Checks the files that the settings name.
bool config_verify(const struct config *config, struct error *error);
// Whether alarms' pictures go to the broker, and whether events' pictures go into the history.
bool config_publishes_pictures(const struct config *config);
bool config_keeps_pictures(const struct config *config);
// Whether pictures are to show the objects that are counted, so that every frame is inspected.
bool config_marks_objects(const struct config *config);
// Whether any frame may be inspected.
bool config_inspects(const struct config *config);
// Accepts NULL.
void config_free(struct config *config);
