#include "daemon/commands.h"

#include "base/thread.h"
#include "daemon/control.h"
#include "daemon/downloads.h"
#include "daemon/editing.h"
#include "daemon/pause.h"
#include "daemon/status.h"
#include "daemon/teaching.h"
#include "daemon/total_changes.h"

#include <string.h>

static json_t *stop(struct daemon_context *context, const struct instance *running, json_t *request)
{
    (void)running;
    (void)request;
    context_ask(context, &context->stopping);
    return json_object();
}

static json_t *reload(struct daemon_context *context, const struct instance *running,
                      json_t *request)
{
    (void)running;
    (void)request;
    context_ask(context, &context->reloads);
    return json_object();
}

static json_t *relearn(struct daemon_context *context, const struct instance *running,
                       json_t *request)
{
    (void)running;
    (void)request;
    context_ask(context, &context->relearns);
    return json_object();
}

static json_t *snapshot(struct daemon_context *context, const struct instance *running,
                        json_t *request)
{
    (void)request;
    pthread_mutex_lock(&context->lock);
    const bool asked = mqtt_ask_snapshot(running->setup->mqtt);
    pthread_mutex_unlock(&context->lock);
    if (!asked) {
        return control_refusal(EX_CONFIG, "mqtt.snapshots is off");
    }
    return json_object();
}

// The main thread answers the socket, and must not wait. So a slow `request` is queued, and its
// client asks for the reply by its ticket; see control_ask_queued().
static json_t *queue(struct daemon_context *context, const struct instance *running,
                     json_t *request)
{
    (void)running;
    json_t *slow = json_deep_copy(json_object_get(request, "request"));
    const uint64_t ticket = requests_add(&context->outputs.requests, FROM_SOCKET_QUEUED, slow);
    if (ticket == 0) {
        return control_refusal(EX_TEMPFAIL, "the daemon is busy with other commands; try again");
    }
    return json_pack("{sI}", "ticket", (json_int_t)ticket);
}

static json_t *take_reply(struct daemon_context *context, const struct instance *running,
                          json_t *request)
{
    (void)running;
    const json_int_t ticket = json_integer_value(json_object_get(request, "ticket"));
    json_t *reply = requests_take_reply(&context->outputs.requests, ticket);
    if (!reply) {
        return json_pack("{sI}", "ticket", ticket);
    }
    return reply;
}

static const struct command {
    const char *name;
    unsigned origins; // of enum command_origin
    json_t *(*run)(struct daemon_context *context, const struct instance *running, json_t *request);
} commands[] = {
    {"stop", FROM_SIGNAL, stop},
    {"reload", FROM_SIGNAL | FROM_SOCKET, reload},
    {"relearn", FROM_SIGNAL | FROM_SOCKET | FROM_MQTT | FROM_PAGE, relearn},
    {"reset", FROM_SOCKET | FROM_MQTT | FROM_PAGE, total_changes_reset},
    {"snapshot", FROM_MQTT, snapshot},
    {"pause", FROM_SOCKET | FROM_MQTT | FROM_PAGE, pause_request_pause},
    {"resume", FROM_SOCKET | FROM_PAGE, pause_request_resume},
    {"status", FROM_SOCKET, status_describe},
    {"queue", FROM_SOCKET, queue},
    {"reply", FROM_SOCKET, take_reply},
    {"observe", FROM_SOCKET_QUEUED, teaching_observe},
    {"edit", FROM_PAGE, editing_edit},
    {"preview", FROM_PAGE, editing_preview},
    {"save", FROM_PAGE, editing_save},
    {"teach", FROM_PAGE, teaching_teach},
    {"dismiss", FROM_PAGE, teaching_gallery},
    {"examples", FROM_PAGE, teaching_gallery},
    {"relabel", FROM_PAGE, teaching_gallery},
    {"flush", FROM_SOCKET, downloads_flush},
    {"/history.json", FROM_DOWNLOAD, downloads_history},
    {"/history.csv", FROM_DOWNLOAD, downloads_history},
    {"/events.json", FROM_DOWNLOAD, downloads_events},
    {"/events.csv", FROM_DOWNLOAD, downloads_events},
    {"/spread.json", FROM_DOWNLOAD, downloads_spread},
    {"/event.jpg", FROM_DOWNLOAD, downloads_picture},
    {"/backup", FROM_DOWNLOAD, downloads_backup},
    {"/restore", FROM_DOWNLOAD, downloads_restore},
};

static const char *name_of(const json_t *request)
{
    const char *name = json_string_value(json_object_get(request, "command"));
    return name ? name : "";
}

json_t *commands_run(struct daemon_context *context, const struct instance *running,
                     enum command_origin origin, json_t *request)
{
    char buffer[256];
    struct text known = text_over(buffer, sizeof buffer);
    for (const struct command *command = commands; command < commands + COUNT_OF(commands);
         command++) {
        if (!(command->origins & origin)) {
            continue;
        }
        if (strcmp(command->name, name_of(request)) == 0) {
            return command->run(context, running, request);
        }
        text_printf(&known, "%s%s", known.length > 0 ? ", " : "", command->name);
    }
    return control_refusal(EX_USAGE, "the daemon knows no such command; it knows %s", buffer);
}

struct command_server {
    struct daemon_context *context;
    const struct instance *running;
    struct requests *requests;
};

static void *serve_queue(void *argument)
{
    const struct command_server *server = argument;
    struct requests *requests = server->requests;
    struct log_repeat warning = {0};
    for (;;) {
        enum command_origin origin;
        json_t *request = requests_wait(requests, &origin);
        json_t *reply = commands_run(server->context, server->running, origin, request);
        // An MQTT command gets no reply, so a refusal is logged.
        const char *refusal = json_string_value(json_object_get(reply, "error"));
        if (refusal && origin == FROM_MQTT) {
            log_warning_once(&warning, "ignoring cmd/%.64s: %s", name_of(request), refusal);
        }
        requests_answer(requests, reply);
    }
    return NULL;
}

static bool start_server(struct command_server *server, const char *name, struct error *error)
{
    pthread_t thread;
    if (!thread_start(&thread, name, serve_queue, server, error)) {
        return false;
    }
    pthread_detach(thread);
    return true;
}

bool commands_start(struct daemon_context *context, const struct instance *running,
                    struct error *error)
{
    static struct command_server command_server, download_server;
    command_server = (struct command_server){context, running, &context->outputs.requests};
    download_server = (struct command_server){context, running, &context->outputs.downloads};
    return start_server(&command_server, "commands", error) &&
           start_server(&download_server, "downloads", error);
}
