#include "daemon/pause.h"

#include "daemon/control.h"

#include <strings.h>

static json_t *set_pause(struct daemon_context *context, const struct instance *running,
                         bool paused)
{
    pthread_mutex_lock(&context->lock);
    instance_set_pause(running, context, paused);
    const enum store_progress progress = store_progress(running->pause_file);
    const bool obeyed = context->outputs.telemetry.paused == paused;
    pthread_mutex_unlock(&context->lock);
    if (obeyed && progress == STORE_FAILING) {
        return control_refusal(EX_CANTCREAT,
                               "the camera is %s, but a restart will undo that, since the state "
                               "folder cannot be written; see the daemon's log",
                               paused ? "paused" : "resumed");
    }
    return json_pack("{sb}", "done", obeyed && progress == STORE_WRITTEN);
}

json_t *pause_request_pause(struct daemon_context *context, const struct instance *running,
                            json_t *request)
{
    const char *payload = json_string_value(json_object_get(request, "payload"));
    if (!payload) {
        return set_pause(context, running, true);
    }
    char word[OPTION_NAME_SIZE] = "";
    sscanf(payload, " %63[^\r\n]", word);
    if (strcasecmp(word, "ON") != 0 && strcasecmp(word, "OFF") != 0) {
        return control_refusal(EX_USAGE, "its payload must be ON to pause, or OFF to resume");
    }
    return set_pause(context, running, strcasecmp(word, "ON") == 0);
}

json_t *pause_request_resume(struct daemon_context *context, const struct instance *running,
                             json_t *request)
{
    (void)request;
    return set_pause(context, running, false);
}
