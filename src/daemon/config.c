#include "daemon/config.h"

#include "base/file.h"
#include "base/log.h"
#include "camera/learners.h"
#include "config/loader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct option_spec options[] = {
    {OPTION(struct config, name, NAME),
     .help = "The camera's name in topics, dashboards and the state folder. If not set, it is "
             "made once from the host name and a hash, and kept in the state folder."},
    {OPTION(struct config, camera, INLINE), .table = &camera_options},
    {OPTION(struct config, actions, LIST), OPTION_ITEMS(struct action_list, &action_option),
     .help = "Commands to run for events. They can be set only in the configuration file, not on "
             "the page."},
    {OPTION(struct config, history, GROUP), .table = &history_options},
    {OPTION(struct config, http, GROUP), .table = &http_options},
    {OPTION(struct config, mqtt, GROUP), .table = &mqtt_options},
};

const struct option_table config_options = {OPTION_TABLE(options)};

struct config_draft {
    const struct config_origin *origin;
    struct document document;
    const char *own_file; // the origin's file that identifies the camera, or NULL
    struct config *config;
    struct source_settings configured_source; // before the origin has replaced it
};

static bool replace_source(struct source_settings *source, const char *path, struct error *error)
{
    if (!*path || strlen(path) >= sizeof source->path) {
        return error_set(error, EX_USAGE, "a source's path has 1 to %zu bytes",
                         sizeof source->path - 1);
    }
    strncpy(source->path, path, sizeof source->path);
    memset(&source->command, 0, sizeof source->command);
    struct option_problem problem;
    if (!source_options.check(source, &problem)) {
        return error_set(error, EX_NOINPUT, "the address %s", problem.message);
    }
    return true;
}

static void place_examples(struct config *config)
{
    if (config->folder.path[0]) {
        snprintf(config->examples, sizeof config->examples, "%s/" FOLDER_EXAMPLES,
                 config->folder.path);
    }
    analyzers_place_files(&config->camera.analyzers, config->examples);
}

static bool has_key(const struct given_keys *given, const char *key)
{
    return config_lookup(given->configuration, key) != NULL;
}

static bool choose_values(struct config *config, struct option_problem *problem)
{
    const struct schema_patterns *patterns = &config->mqtt.values;
    const int unused = schema_choose(&config->schema, patterns);
    if (unused >= 0) {
        return option_refuse(
            problem, "mqtt.values",
            "\"%s\" names no value; give a path such as \"edges.count\", \"stats\" or "
            "\"zones.*.stats.mean\", of a metric that is enabled",
            patterns->items[unused]);
    }
    return true;
}

// The command's program is a path if it has a slash, and is otherwise looked for in $PATH.
static bool anchor_program(const struct document *document, const char *key,
                           char program[OPTION_PATH_SIZE], struct error *error)
{
    if (!strchr(program, '/')) {
        return true;
    }
    const config_setting_t *setting = document_nearest(config_root_setting(&document->tree), key);
    return document_anchor(document, setting, program, OPTION_PATH_SIZE, error);
}

static bool anchor_programs(struct config_draft *draft, struct error *error)
{
    struct config *config = draft->config;
    for (int i = 0; i < config->actions.count; i++) {
        char key[32];
        snprintf(key, sizeof key, "actions.[%d].command", i);
        if (!anchor_program(&draft->document, key, config->actions.items[i].command.items[0],
                            error)) {
            return false;
        }
    }
    return anchor_program(&draft->document, "source.command",
                          config->camera.source.command.items[0], error);
}

static bool read_settings(struct config_draft *draft, struct error *error)
{
    struct source_settings *source = &draft->config->camera.source;
    if (!loader_fill(&draft->document, &config_options, draft->config, error) ||
        !anchor_programs(draft, error)) {
        return false;
    }
    draft->configured_source = *source;
    if (draft->origin->source) {
        return replace_source(source, draft->origin->source, error);
    }
    return true;
}

void config_abandon(struct config_draft *draft)
{
    document_destroy(&draft->document);
    config_free(draft->config);
    free(draft);
}

// Returns the file's contents, which the caller frees, or NULL.
static char *read_file(const char *path, size_t *size, struct error *error)
{
    char *bytes = malloc(DOCUMENT_MAX_BYTES);
    const ssize_t count = bytes ? file_read(path, bytes, DOCUMENT_MAX_BYTES) : -1;
    if (count >= 0) {
        *size = count;
        return bytes;
    }
    if (errno == EFBIG) {
        error_set(error, EX_CONFIG,
                  "%s: a configuration has at most 1 MiB; check the path after -c", path);
    } else {
        error_set(error, EX_CONFIG,
                  "cannot read %s: %s; give -c a configuration file that this user may read", path,
                  strerror(errno));
    }
    free(bytes);
    return NULL;
}

static bool merge_file(struct document *document, const char *path, struct error *error)
{
    size_t size = 0;
    char *bytes = read_file(path, &size, error);
    if (!bytes) {
        return false;
    }
    struct document later;
    document_init(&later, path);
    const bool parsed = document_parse(&later, bytes, size, error);
    if (parsed) {
        document_merge(document, &later);
    }
    document_destroy(&later);
    free(bytes);
    return parsed;
}

// A camera is identified by the file that sets its name or its source. It then stays the same
// camera whichever shared files come before or after that one.
static const char *find_own_file(const struct config_draft *draft)
{
    static const char *const keys[] = {"name", "source.path", "source.command"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const config_setting_t *setting = config_lookup(&draft->document.tree, keys[i]);
        if (setting) {
            return document_file_of(&draft->document, setting);
        }
    }
    return draft->origin->paths[MAX(draft->origin->path_count - 1, 0)];
}

static bool fill_draft(struct config_draft *draft, const char *bytes, size_t size,
                       struct error *error)
{
    const struct config_origin *origin = draft->origin;
    draft->config = calloc(1, sizeof *draft->config);
    if (!draft->config) {
        return error_no_memory(error);
    }
    if (!document_parse(&draft->document, bytes, size, error)) {
        return false;
    }
    for (int i = 1; i < origin->path_count; i++) {
        if (!merge_file(&draft->document, origin->paths[i], error)) {
            return false;
        }
    }
    draft->own_file = find_own_file(draft);
    for (int i = 0; i < origin->set_count; i++) {
        if (!document_override(&draft->document, origin->sets[i], error)) {
            return false;
        }
    }
    return read_settings(draft, error);
}

// The bytes are those of the first file.
static struct config_draft *parse_draft(const char *bytes, size_t size,
                                        const struct config_origin *origin, struct error *error)
{
    struct config_draft *draft = calloc(1, sizeof *draft);
    if (!draft) {
        error_no_memory(error);
        return NULL;
    }
    draft->origin = origin;
    document_init(&draft->document, origin->paths[0]);
    if (!fill_draft(draft, bytes, size, error)) {
        config_abandon(draft);
        return NULL;
    }
    return draft;
}

struct config_draft *config_begin(const struct config_origin *origin, struct error *error)
{
    if (origin->path_count == 0) {
        return parse_draft("", 0, origin, error);
    }
    size_t size = 0;
    char *bytes = read_file(origin->paths[0], &size, error);
    if (!bytes) {
        return NULL;
    }
    struct config_draft *draft = parse_draft(bytes, size, origin, error);
    free(bytes);
    return draft;
}

struct folder_query config_query(const struct config_draft *draft)
{
    const struct config_origin *origin = draft->origin;
    return (struct folder_query){
        .address = {draft->own_file, origin->sets, origin->set_count, origin->source},
        .name = draft->config->name,
        .configured = &draft->configured_source,
        .used = &draft->config->camera.source,
    };
}

// Whether to read the folder's edits.conf. A folder that was matched only by its source may belong
// to another configuration. A daemon takes such a folder over, but a command such as `analyze` must
// not use that camera's zones.
static bool has_edits(const struct config *config)
{
    return !config->folder.by_source || config->folder.identity.has_run || config->http.edit;
}

static bool add_edits(struct config_draft *draft, struct error *error)
{
    struct config *config = draft->config;
    const char *folder = has_edits(config) ? config->folder.path : "";
    if (!edits_read(&config->edits, folder, draft->origin->edit, error)) {
        return false;
    }
    config->setup = edits_merge(&config->edits, &draft->document, &config_options, error);
    if (!config->setup) {
        return false;
    }
    if (config->edits.text) {
        return read_settings(draft, error);
    }
    return true;
}

static bool complete(struct config_draft *draft, struct error *error)
{
    struct config *config = draft->config;
    if (!add_edits(draft, error)) {
        return false;
    }
    memcpy(config->name, config->folder.name, sizeof config->name);
    place_examples(config);
    learners_recall(&config->camera, config->examples,
                    &(struct given_keys){has_key, &draft->document.tree});
    config->camera.pipeline.editable = config->http.enabled && config->http.edit;
    config->camera.pipeline.keeps_frames = config_publishes_pictures(config) ||
                                           config_keeps_pictures(config) ||
                                           actions_want_pictures(&config->actions);
    struct option_problem problem;
    if (!camera_describe(&config->camera, &config->schema, &problem) ||
        !choose_values(config, &problem) ||
        !actions_check(&config->actions, &config->schema, &problem)) {
        return loader_refuse(&draft->document, config_root_setting(&draft->document.tree), &problem,
                             error);
    }
    return true;
}

struct config *config_finish(struct config_draft *draft, const struct camera_folder *folder,
                             struct error *error)
{
    struct config *config = NULL;
    draft->config->folder = *folder;
    if (complete(draft, error)) {
        config = draft->config;
        draft->config = NULL;
    }
    config_abandon(draft);
    return config;
}

// `draft` may be NULL.
static struct config *finish_for_command(struct config_draft *draft, struct error *error)
{
    if (!draft) {
        return NULL;
    }
    const struct folder_query query = config_query(draft);
    struct camera_folder folder;
    folder_find(&query, &folder);
    if (folder.rivals > 0) {
        log_warning("%d cameras have this configuration, so what each has stored is left out; add "
                    "--set name=NAME for the one you mean",
                    folder.rivals + 1);
    }
    return config_finish(draft, &folder, error);
}

struct config *config_load(const struct config_origin *origin, struct error *error)
{
    return finish_for_command(config_begin(origin, error), error);
}

struct config *config_parse(const char *bytes, size_t size, const struct config_origin *origin,
                            struct error *error)
{
    return finish_for_command(parse_draft(bytes, size, origin, error), error);
}

bool config_verify(const struct config *config, struct error *error)
{
    if (config->http.enabled && !http_verify(&config->http, error)) {
        return false;
    }
    if (config->mqtt.enabled && !mqtt_verify(&config->mqtt, &config->schema, error)) {
        return false;
    }
    return source_verify(&config->camera.source, error);
}

bool config_publishes_pictures(const struct config *config)
{
    return config->mqtt.enabled && config->mqtt.snapshots;
}

bool config_keeps_pictures(const struct config *config)
{
    return config->history.enabled && config->history.pictures;
}

bool config_marks_objects(const struct config *config)
{
    const struct pipeline_settings *pipeline = &config->camera.pipeline;
    return pipeline->keeps_frames && pipeline->metrics.objects.common.enabled;
}

bool config_inspects(const struct config *config)
{
    return config->http.enabled || config_marks_objects(config);
}

void config_free(struct config *config)
{
    if (config && atomic_fetch_sub(&config->holders, 1) == 0) {
        arena_free(&config->schema.arena);
        edits_free(&config->edits);
        json_decref(config->setup);
        free(config);
    }
}
