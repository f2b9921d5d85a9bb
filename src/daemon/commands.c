#include "daemon/commands.h"

#include "daemon/control.h"
#include "daemon/status.h"

#include <string.h>

// Changes nothing unless every name is right.
static json_t *reset(struct sinks *sinks, const json_t *names)
{
    const size_t count = json_array_size(names);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < MAX(count, 1); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (!sinks_reset(sinks, name, pass == 0)) {
                return control_refusal(EX_USAGE,
                                       "there are no totals%s%s; lines have them, and rules with "
                                       "totals = true",
                                       name ? " named " : "", name ? name : "");
            }
        }
    }
    return json_object();
}

bool commands_find_patch(const struct instance *running, const char *zone, struct zone_patch *patch,
                         struct error *error)
{
    const struct schema *schema = &running->config->schema;
    const int value = zone ? schema_findf(schema, "zones.%s.confidence", zone) : -1;
    if (value < 0) {
        return error_set(error, EX_CONFIG, "the daemon has no classifier for this zone; reload it");
    }
    struct classifiers *classifiers =
        analyzers_resources(running->camera.analyzers, &classes_analyzer);
    return classifiers_latest(classifiers, schema->values[value].zone, patch) ||
           error_set(error, EX_UNAVAILABLE,
                     "the daemon has no frame to teach from; see `camstat status`");
}

json_t *commands_patch_json(const struct zone_patch *patch)
{
    char digits[2 * sizeof *patch + 1];
    for (size_t i = 0; i < sizeof *patch; i++) {
        sprintf(digits + 2 * i, "%02x", patch->pixels[i / 3][i % 3]);
    }
    return json_string(digits);
}

static json_t *give_patch(const struct instance *running, const char *zone)
{
    struct zone_patch patch = {0};
    struct error error;
    return commands_find_patch(running, zone, &patch, &error)
               ? json_pack("{so}", "patch", commands_patch_json(&patch))
               : control_refusal(error.code, "%s", error.message);
}

json_t *commands_answer(struct daemon_context *context, const struct instance *running,
                        const char *name, const json_t *request)
{
    json_t *reply = NULL;
    pthread_mutex_lock(&context->lock);
    if (strcmp(name, "status") == 0) {
        reply = status_describe(running->sinks);
    } else if (strcmp(name, "reset") == 0) {
        reply = reset(running->sinks, json_object_get(request, "names"));
    } else if (strcmp(name, "patch") == 0) {
        reply = give_patch(running, json_string_value(json_object_get(request, "zone")));
    } else if (strcmp(name, "relearn") == 0) {
        context->command(COMMAND_RELEARN);
        reply = json_object();
    } else {
        reply = control_refusal(EX_PROTOCOL, "the daemon does not know this command; restart it");
    }
    pthread_mutex_unlock(&context->lock);
    return reply;
}
