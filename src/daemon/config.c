#include "daemon/config.h"

#include "base/file.h"
#include "config/loader.h"
#include "daemon/setup_folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct option_spec options[] = {
    {OPTION(struct config, name, NAME),
     .help = "The camera's name in topics, dashboards and the state folder. If not set, it is "
             "made once from the host name and a hash, and kept in the state folder."},
    {OPTION(struct config, camera, INLINE), .table = &camera_options},
    {OPTION(struct config, sinks, INLINE), .table = &sink_options},
};

const struct option_table config_options = {OPTION_TABLE(options)};

static bool replace_source(struct source_settings *source, const char *path, struct error *error)
{
    if (!*path || strlen(path) >= sizeof source->path) {
        return error_set(error, EX_USAGE, "a source's path has 1 to %zu bytes",
                         sizeof source->path - 1);
    }
    strncpy(source->path, path, sizeof source->path);
    memset(&source->command, 0, sizeof source->command);
    struct option_problem problem;
    return source_options.check(source, &problem) ||
           error_set(error, EX_NOINPUT, "the address %s", problem.message);
}

static bool settle_names(struct config *config, const struct config_origin *origin,
                         struct error *error)
{
    struct source_settings *source = &config->camera.source;
    const bool generated = !config->name[0];
    struct config_origin plain = *origin;
    plain.source = NULL;
    config->identity = identity_make(&plain, source, generated);
    if (generated) {
        identity_name(&config->identity, source, origin->starts, config->name);
    }
    memcpy(config->alias, config->name, sizeof config->alias);
    if (!origin->source) {
        return true;
    }
    if (!replace_source(source, origin->source, error)) {
        return false;
    }
    config->identity = identity_make(origin, source, generated);
    if (generated) {
        identity_name(&config->identity, source, origin->starts, config->name);
    }
    return true;
}

static void place_examples(struct analyzer_settings *analyzers, const char *folder)
{
    char examples[STORE_PATH_SIZE + sizeof "/" SETUP_EXAMPLES] = "";
    if (folder[0]) {
        snprintf(examples, sizeof examples, "%s/" SETUP_EXAMPLES, folder);
    }
    analyzers_place_files(analyzers, examples);
}

static bool choose_values(struct config *config, struct option_problem *problem)
{
    const struct schema_patterns *patterns = &config->sinks.mqtt.values;
    const int unused = schema_choose(&config->schema, patterns);
    return unused < 0 ||
           option_refuse(problem, "mqtt.values",
                         "\"%s\" names no value; give a path such as \"edges.count\", \"stats\" or "
                         "\"zones.*.stats.mean\", of a metric that is enabled",
                         patterns->items[unused]);
}

// The command's program is a path if it has a slash, and is otherwise looked for in $PATH.
static bool anchor_program(const struct document *document, struct source_command *command,
                           struct error *error)
{
    const config_setting_t *setting =
        document_nearest(config_root_setting(&document->tree), "source.command");
    return !strchr(command->items[0], '/') ||
           document_anchor(document, setting, command->items[0], sizeof command->items[0], error);
}

static bool read_settings(struct config *config, const struct document *document,
                          const struct config_origin *origin, struct error *error)
{
    return loader_fill(document, &config_options, config, error) &&
           anchor_program(document, &config->camera.source.command, error) &&
           settle_names(config, origin, error);
}

// A generated name may have been found by its source alone, which other configurations share.
static bool has_edits(const struct config *config, const struct config_origin *origin,
                      const char *folder)
{
    return !config->identity.generated || origin->starts || config->sinks.http.edit ||
           identity_owns(&config->identity, folder);
}

// They go by the alias, so that every command finds them, with or without a SOURCE.
static bool add_edits_and_examples(struct config *config, struct document *document,
                                   const struct config_origin *origin, struct error *error)
{
    char folder[STORE_PATH_SIZE];
    setup_folder_find(&config->identity, config->alias, origin->starts, folder);
    if (!edits_read(&config->edits, has_edits(config, origin, folder) ? folder : "", origin->edit,
                    error) ||
        !(config->setup = edits_merge(&config->edits, document, &config_options, error)) ||
        (config->edits.text && !read_settings(config, document, origin, error))) {
        return false;
    }
    place_examples(&config->camera.analyzers, folder);
    return true;
}

static bool fill(struct config *config, struct document *document,
                 const struct config_origin *origin, struct error *error)
{
    for (int i = 0; i < origin->set_count; i++) {
        if (!document_override(document, origin->sets[i], error)) {
            return false;
        }
    }
    if (!read_settings(config, document, origin, error) ||
        !add_edits_and_examples(config, document, origin, error)) {
        return false;
    }
    config->camera.pipeline.editable = config->sinks.http.enabled && config->sinks.http.edit;
    struct option_problem problem;
    return (camera_describe(&config->camera, &config->schema, &problem) &&
            choose_values(config, &problem)) ||
           loader_refuse(document, config_root_setting(&document->tree), &problem, error);
}

struct config *config_parse(const char *bytes, size_t size, const struct config_origin *origin,
                            struct error *error)
{
    struct config *config = calloc(1, sizeof *config);
    if (!config) {
        error_no_memory(error);
        return NULL;
    }
    struct document document;
    document_init(&document, origin->path);
    if (!document_parse(&document, bytes, size, error) || !fill(config, &document, origin, error)) {
        config_free(config);
        config = NULL;
    }
    document_destroy(&document);
    return config;
}

struct config *config_load(const struct config_origin *origin, struct error *error)
{
    if (!origin->path) {
        return config_parse("", 0, origin, error);
    }
    struct config *config = NULL;
    char *bytes = malloc(DOCUMENT_MAX_BYTES);
    const ssize_t size = bytes ? file_read(origin->path, bytes, DOCUMENT_MAX_BYTES) : -1;
    if (size >= 0) {
        config = config_parse(bytes, size, origin, error);
    } else if (errno == EFBIG) {
        error_set(error, EX_CONFIG,
                  "%s: a configuration has at most 1 MiB; check the path after -c", origin->path);
    } else {
        error_set(error, EX_CONFIG,
                  "cannot read %s: %s; give -c a configuration file that this "
                  "user may read",
                  origin->path, strerror(errno));
    }
    free(bytes);
    return config;
}

bool config_verify(const struct config *config, struct error *error)
{
    for (int i = 0; i < SINK_COUNT; i++) {
        const struct sink_type *type = sink_table[i];
        const void *settings = sink_settings_at(&config->sinks, i);
        if (type->enabled(settings) && !type->verify(settings, error)) {
            return false;
        }
    }
    return source_verify(&config->camera.source, error);
}

bool config_inspects(const struct config *config)
{
    bool inspects = false;
    for (int i = 0; i < SINK_COUNT; i++) {
        const void *settings = sink_settings_at(&config->sinks, i);
        inspects |= sink_table[i]->enabled(settings) && sink_table[i]->inspects(settings);
    }
    return inspects;
}

void config_free(struct config *config)
{
    if (config) {
        arena_free(&config->schema.arena);
        edits_free(&config->edits);
        json_decref(config->setup);
        free(config);
    }
}
