#include "web/http.h"

#include "base/log.h"
#include "base/random.h"
#include "report/prometheus.h"
#include "web/page_data.h"
#include "web/routes.h"

#include <stdlib.h>
#include <string.h>

// These bound what viewers can cost a small board, however many there are.
enum { MAX_SIDE = 1280 }; // pixels
enum { MAX_PICTURES_PER_SECOND = 10 };

enum { SHORTEST_PASSWORD = 8 }; // characters, unless the server listens on loopback
enum { ID_BITS = 53 };          // the most that a number in JavaScript holds exactly

static const struct option_spec origin = {
    .type = OPTION_TEXT, .size = OPTION_TEXT_SIZE, .help = "A site's scheme, host and port."};

static const struct option_spec options[] = {
    {OPTION(struct http_settings, enabled, BOOL),
     .help = "Whether to serve the live page, /metrics and /healthz."},
    {OPTION(struct http_settings, bind, TEXT), .text = "127.0.0.1",
     .help = "The numeric IPv4 or IPv6 address to listen on: \"0.0.0.0\" or \"::\" for every "
             "network. Any address other than loopback needs a password."},
    {OPTION(struct http_settings, port, INT), .initial = 9464, .min = 1, .max = 65535,
     .help = "The port to listen on. Each daemon on a machine needs its own."},
    {OPTION(struct http_settings, password_file, PATH),
     .help = "A file whose one line is the password for every request."},
    {OPTION(struct http_settings, metrics_password_file, PATH),
     .help = "A file with another password, which opens only /metrics and /healthz."},
    {OPTION(struct http_settings, edit, BOOL),
     .help = "Whether the page may change zones, lines, classifiers and rules, and teach. It needs "
             "`password_file`."},
    {OPTION(struct http_settings, frame_ancestors, LIST),
     OPTION_ITEMS(struct http_origins, &origin),
     .help = "The sites that may show the page in a frame, such as "
             "\"http://homeassistant.local:8123\". By default none may."},
};

static bool check_frame_ancestors(const struct http_origins *origins,
                                  struct option_problem *problem)
{
    for (int i = 0; i < origins->count; i++) {
        if (!http_is_origin(origins->items[i])) {
            char key[32];
            snprintf(key, sizeof key, "frame_ancestors.[%d]", i);
            return option_refuse(problem, key,
                                 "give one site as its scheme, host and port, with no path or "
                                 "wildcard, such as \"http://homeassistant.local:8123\"");
        }
    }
    return true;
}

static bool check(const void *data, struct option_problem *problem)
{
    const struct http_settings *settings = data;
    union http_address address;
    if (!http_address_parse(settings->bind, settings->port, &address)) {
        return option_refuse(problem, "bind",
                             "\"%s\" is not an address; give one with no port, such as "
                             "\"127.0.0.1\", \"::1\", or \"0.0.0.0\" for every network",
                             settings->bind);
    }
    if (settings->enabled && !http_address_is_loopback(&address) && !settings->password_file[0] &&
        !settings->metrics_password_file[0]) {
        return option_refuse(problem, "bind",
                             "%s would show the picture to anyone on the network; set "
                             "http.password_file, or keep \"127.0.0.1\" and use an SSH tunnel",
                             settings->bind);
    }
    if (!check_frame_ancestors(&settings->frame_ancestors, problem)) {
        return false;
    }
    if (settings->edit && !settings->password_file[0]) {
        return option_refuse(problem, "edit",
                             "anyone who can reach the page could change the camera's answers; set "
                             "http.password_file");
    }
    return true;
}

const struct option_table http_options = {OPTION_TABLE(options), .check = check};

static bool read_password(const struct http_settings *settings, const char *path, char *password,
                          struct error *error)
{
    if (!path[0]) {
        return true;
    }
    if (!password_read(path, password, error)) {
        return false;
    }
    size_t characters = 0;
    for (const char *byte = password; *byte; byte++) {
        const bool is_utf8_continuation = (*byte & 0xc0) == 0x80;
        if (!is_utf8_continuation) {
            characters++;
        }
    }
    union http_address address;
    http_address_parse(settings->bind, settings->port, &address);
    if (characters < SHORTEST_PASSWORD && !http_address_is_loopback(&address)) {
        return error_set(
            error, EX_CONFIG,
            "the password in %s is too short for use on a network; use at least %d characters",
            path, SHORTEST_PASSWORD);
    }
    return true;
}

static bool read_passwords(const struct http_settings *settings, struct passwords *passwords,
                           struct error *error)
{
    if (!read_password(settings, settings->password_file, passwords->page, error)) {
        return error_prefix(error, "http.password_file");
    }
    if (!read_password(settings, settings->metrics_password_file, passwords->metrics, error)) {
        return error_prefix(error, "http.metrics_password_file");
    }
    if (passwords->page[0] && strcmp(passwords->page, passwords->metrics) == 0) {
        return error_set(error, EX_CONFIG,
                         "http.metrics_password_file: it has the page's password, and so would "
                         "give access to the picture; choose another");
    }
    return true;
}

bool http_verify(const struct http_settings *settings, struct error *error)
{
    return read_passwords(settings, &(struct passwords){0}, error);
}

void http_close(struct http *http)
{
    if (!http) {
        return;
    }
    http_server_close(http->server);
    picture_mailbox_free(&http->mailbox);
    json_decref(http->schema);
    arena_free(&http->arena);
    free(http);
}

static void join_origins(const struct http_origins *origins, char *buffer, size_t size)
{
    struct text joined = text_over(buffer, size);
    for (int i = 0; i < origins->count; i++) {
        text_printf(&joined, "%s%s", i > 0 ? " " : "", origins->items[i]);
    }
}

static bool open_parts(struct http *http, const struct service_context *context,
                       const struct http *previous, struct error *error)
{
    const struct http_settings *settings = http->settings;
    const size_t capacity = prometheus_capacity(context->schema);
    char *buffer = arena_alloc(&http->arena, capacity);
    latest_init(&http->latest, context, &http->arena);
    picture_mailbox_init(&http->mailbox, MAX_SIDE, 1.0 / MAX_PICTURES_PER_SECOND, INFINITY);
    http->mailbox.detailed = settings->edit;
    http->schema = page_data_schema(context, settings->edit);
    if (http->arena.failed || !http->schema) {
        return error_no_memory(error);
    }
    http->text = text_over(buffer, capacity);
    join_origins(&settings->frame_ancestors, http->frame_ancestors, sizeof http->frame_ancestors);
    if (!read_passwords(settings, &http->passwords, error)) {
        return false;
    }
    const bool same_port = previous && previous->settings->port == settings->port;
    if (same_port && strcmp(previous->settings->bind, settings->bind) == 0) {
        return true;
    }
    http->server = http_server_open(settings->bind, settings->port,
                                    same_port ? previous->server : NULL, error);
    return http->server;
}

struct http *http_prepare(const struct http_settings *settings,
                          const struct service_context *context, const struct http *running,
                          struct error *error)
{
    struct http *http = malloc(sizeof *http);
    if (!http) {
        error_no_memory(error);
        return NULL;
    }
    *http =
        (struct http){.settings = settings, .id = (json_int_t)(random_number() >> (64 - ID_BITS))};
    if (!open_parts(http, context, running, error)) {
        http_close(http);
        return NULL;
    }
    return http;
}

static void announce(const struct http_settings *settings)
{
    if (strchr(settings->bind, ':') != NULL) {
        log_info("the live page is at http://[%s]:%d/", settings->bind, settings->port);
    } else {
        log_info("the live page is at http://%s:%d/", settings->bind, settings->port);
    }
}

static void start(struct http *http, struct http *running)
{
    if (running) {
        latest_inherit(&http->latest, &running->latest);
    }
    if (running && json_equal(http->schema, running->schema)) {
        http->id = running->id;
    }
    if (running && !http->server) {
        http->server = running->server;
        running->server = NULL;
    } else {
        announce(http->settings);
    }
    http_server_set_handler(http->server, routes_handler(http));
    if (running && running->mailbox.wanted) {
        http->mailbox.wanted = true;
    }
}

void http_commit(struct http *http, struct http *running)
{
    if (http) {
        start(http, running);
    }
    http_close(running);
}

bool http_layout(struct http *http, const struct camera_info *info, struct error *error)
{
    if (!http) {
        return true;
    }
    latest_layout(&http->latest, info);
    return picture_mailbox_plan(&http->mailbox, http->latest.context->schema, info->width,
                                info->height, error);
}

void http_camera(struct http *http, bool online)
{
    if (http) {
        latest_camera(&http->latest, online);
    }
}

bool http_wants_inspection(struct http *http)
{
    return http && picture_mailbox_wants_frame(&http->mailbox);
}

void http_frame(struct http *http, const struct report *report)
{
    if (!http) {
        return;
    }
    latest_frame(&http->latest, report);
    if (picture_mailbox_offer(&http->mailbox, report)) {
        http_server_wake(http->server);
    }
}
