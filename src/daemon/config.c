#include "daemon/config.h"

#include "base/file.h"
#include "base/hash.h"
#include "config/loader.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct option_spec options[] = {
    {OPTION(struct config, name, NAME),
     .help = "The camera's name in topics, dashboards and the state folder. If not set, it is "
             "the host name and a hash of the machine and the source's path or command, and "
             "changes when those do."},
    {OPTION(struct config, camera, INLINE), .table = &camera_options},
    {OPTION(struct config, sinks, INLINE), .table = &sink_options},
};

const struct option_table config_options = {OPTION_TABLE(options)};

static uint64_t hash_file(uint64_t hash, const char *path)
{
    char bytes[256];
    const ssize_t size = file_read(path, bytes, sizeof bytes);
    return hash_bytes(hash, bytes, MAX(size, 0));
}

// Users' topics and stored state go by this name: the recipe must never change.
static void make_default_name(const struct source_settings *source, char name[OPTION_NAME_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    uint64_t hash = hash_bytes(HASH_START, host, strlen(host));
    hash = hash_file(hash, "/etc/machine-id");
    // Boards started from copies of one card share all but their serial numbers.
    hash = hash_file(hash, "/sys/firmware/devicetree/base/serial-number");
    for (int i = 0; i < MAX(source->command.count, 1); i++) {
        const char *word = source->command.count > 0 ? source->command.items[i] : source->path;
        hash = hash_bytes(hash, word, strlen(word) + 1);
    }

    host[strcspn(host, ".")] = '\0';
    for (char *c = host; *c; c++) {
        *c = isalnum((unsigned char)*c) ? *c : '-';
    }
    snprintf(name, OPTION_NAME_SIZE, "%.48s-%08x", *host ? host : "camstat",
             (unsigned)(hash ^ hash >> 32));
}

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
           error_set(error, EX_NOINPUT, "the source %s", problem.message);
}

static bool settle_names(struct config *config, const char *source, struct error *error)
{
    memcpy(config->alias, config->name, sizeof config->alias);
    if (!config->alias[0]) {
        make_default_name(&config->camera.source, config->alias);
    }
    if (source && !replace_source(&config->camera.source, source, error)) {
        return false;
    }
    if (!config->name[0]) {
        make_default_name(&config->camera.source, config->name);
    }
    return true;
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

static bool fill(struct config *config, struct document *document,
                 const struct config_origin *origin, struct error *error)
{
    for (int i = 0; i < origin->set_count; i++) {
        if (!document_override(document, origin->sets[i], error)) {
            return false;
        }
    }
    if (!loader_fill(document, &config_options, config, error) ||
        !anchor_program(document, &config->camera.source.command, error) ||
        !settle_names(config, origin->source, error)) {
        return false;
    }
    struct option_problem problem;
    return camera_describe(&config->camera, &config->schema, &problem) ||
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
    return true;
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
        free(config);
    }
}
