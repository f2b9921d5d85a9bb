#include "web/http.h"

#include "base/asset.h"
#include "base/log.h"
#include "base/password.h"
#include "base/random.h"
#include "render/picture_mailbox.h"
#include "report/prometheus.h"
#include "web/page_data.h"
#include "web/server.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

// These bound what viewers can cost a small board, however many there are.
enum { MAX_SIDE = 1280, MAX_PICTURES_PER_SECOND = 10 };

enum { SHORTEST_PASSWORD = 8 }; // on a network

struct passwords {
    char page[PASSWORD_SIZE], metrics[PASSWORD_SIZE];
};

struct http {
    struct arena arena;
    const struct http_settings *settings;
    json_t *schema;
    json_int_t id; // tells a page when the schema or the daemon has changed
    struct passwords passwords;
    struct latest latest;
    struct picture_mailbox mailbox;
    struct text text;           // the server thread's
    struct http_server *server; // NULL before the start, if the previous sink's will do
};

static const struct option_spec options[] = {
    {OPTION(struct http_settings, enabled, BOOL),
     .help = "Whether to serve the live page, /metrics and /healthz."},
    {OPTION(struct http_settings, bind, TEXT), .text = "127.0.0.1",
     .help = "The numeric IPv4 or IPv6 address to listen on: \"0.0.0.0\" or \"::\" for every "
             "network. Any but loopback needs a password."},
    {OPTION(struct http_settings, port, INT), .initial = 9464, .min = 1, .max = 65535,
     .help = "The port to listen on. Each daemon on a machine needs its own."},
    {OPTION(struct http_settings, password_file, PATH),
     .help = "A file whose one line is the password for every request."},
    {OPTION(struct http_settings, metrics_password_file, PATH),
     .help = "A file with another password, which opens only /metrics and /healthz."},
};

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
    return true;
}

const struct option_table http_options = {OPTION_TABLE(options), .check = check};

// Takes the object over.
static void send_json(const struct http *http, struct http_request *request, json_t *object)
{
    json_object_set_new(object, "id", json_integer(http->id));
    char *text = json_dumps(object, JSON_FORMAT);
    if (text) {
        http_reply(request, MHD_HTTP_OK, "application/json", text, strlen(text));
    } else {
        http_reply_text(request, MHD_HTTP_INTERNAL_SERVER_ERROR, "Memory is short.\n");
    }
    free(text);
    json_decref(object);
}

static void answer_metrics(struct http *http, struct http_request *request)
{
    text_clear(&http->text);
    pthread_mutex_lock(&http->latest.lock);
    prometheus_write(&http->text, &http->latest);
    pthread_mutex_unlock(&http->latest.lock);
    http_reply(request, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", http->text.data,
               http->text.length);
}

static void answer_health(struct http *http, struct http_request *request)
{
    pthread_mutex_lock(&http->latest.lock);
    const bool stalled = latest_stalled(&http->latest);
    pthread_mutex_unlock(&http->latest.lock);
    if (stalled) {
        http_reply_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "Measuring has stalled.\n");
    } else if (!http->latest.current) {
        http_reply_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "The camera is offline.\n");
    } else {
        http_reply_text(request, MHD_HTTP_OK, "ok\n");
    }
}

static void answer_schema(struct http *http, struct http_request *request)
{
    send_json(http, request, json_copy(http->schema));
}

static void answer_update(struct http *http, struct http_request *request)
{
    const char *zone = http_argument(request, "zone"), *since = http_argument(request, "since");
    pthread_mutex_lock(&http->latest.lock);
    json_t *update =
        page_data_update(&http->latest, zone ? (int)strtol(zone, NULL, 10) : WHOLE_FRAME,
                         since ? strtoull(since, NULL, 10) : 0);
    pthread_mutex_unlock(&http->latest.lock);
    send_json(http, request, update);
}

// From a list such as "?show=edges,zones". With none, all are shown.
static bool read_overlays(const struct http_request *request, unsigned *overlays)
{
    const char *list = http_argument(request, "show");
    *overlays = list ? 0 : OVERLAY_ALL;
    while (list && *list) {
        const size_t length = strcspn(list, ",");
        const unsigned overlay = overlay_find(list, length);
        if (!overlay) {
            return false;
        }
        *overlays |= overlay;
        list += length + (list[length] == ',');
    }
    return true;
}

static void answer_picture(struct http *http, struct http_request *request)
{
    unsigned overlays = 0;
    if (!read_overlays(request, &overlays)) {
        http_reply_text(
            request, MHD_HTTP_BAD_REQUEST,
            "`show` is a list of edges, blobs, keypoints, objects, motion, zones, legend.\n");
    } else if (!http->latest.camera_online) {
        http_reply_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "The camera is offline.\n");
    } else {
        http_hold(request);
        http->mailbox.wanted = true;
    }
}

static void send_picture(void *sink, struct http_request *request, bool late)
{
    struct picture_mailbox *mailbox = &((struct http *)sink)->mailbox;
    unsigned overlays = 0;
    read_overlays(request, &overlays);
    pthread_mutex_lock(&mailbox->lock);
    const struct annotation *picture = late ? NULL : picture_mailbox_picture(mailbox, overlays);
    if (picture) {
        http_reply(request, MHD_HTTP_OK, "image/jpeg", picture->jpeg, picture->size);
    } else {
        http_reply_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "No frame came in time.\n");
    }
    pthread_mutex_unlock(&mailbox->lock);
}

static const struct route {
    const char *path;
    void (*answer)(struct http *http, struct http_request *request);
    const char *asset, *type; // if there is no function
} routes[] = {
    {"/metrics", .answer = answer_metrics},
    {"/healthz", .answer = answer_health},
    {"/picture.jpg", .answer = answer_picture},
    {"/schema.json", .answer = answer_schema},
    {"/update.json", .answer = answer_update},
    {"/", .asset = "src/web/page/index.html", "text/html; charset=utf-8"},
    {"/page.css", .asset = "src/web/page/page.css", "text/css"},
    {"/page.js", .asset = "src/web/page/page.js", "text/javascript"},
    {"/charts.js", .asset = "src/web/page/charts.js", "text/javascript"},
    {"/zones.js", .asset = "src/web/page/zones.js", "text/javascript"},
    {"/dom.js", .asset = "src/web/page/dom.js", "text/javascript"},
    {"/icon.svg", .asset = "src/web/page/icon.svg", "image/svg+xml"},
};

static void answer(void *sink, struct http_request *request)
{
    struct http *http = sink;
    const struct route *route = routes, *end = routes + COUNT_OF(routes);
    while (route < end && strcmp(route->path, http_path(request)) != 0) {
        route++;
    }
    if (route == end) {
        http_reply_text(request, MHD_HTTP_NOT_FOUND,
                        "Try /, /metrics, /healthz or /picture.jpg.\n");
    } else if (route->answer) {
        route->answer(http, request);
    } else {
        const char *file = asset_find(route->asset);
        http_reply(request, MHD_HTTP_OK, route->type, file, strlen(file));
    }
}

static bool is_enabled(const void *settings)
{
    return ((const struct http_settings *)settings)->enabled;
}

static bool read_password(const struct http_settings *settings, const char *path, char *password,
                          struct error *error)
{
    if (!path[0] || !password_read(path, password, error)) {
        return !path[0];
    }
    size_t characters = 0;
    for (const char *byte = password; *byte; byte++) {
        characters += (*byte & 0xc0) != 0x80;
    }
    union http_address address;
    http_address_parse(settings->bind, settings->port, &address);
    return characters >= SHORTEST_PASSWORD || http_address_is_loopback(&address) ||
           error_set(error, EX_CONFIG,
                     "the password in %s is too short to face the network; use at least %d "
                     "characters",
                     path, SHORTEST_PASSWORD);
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
    return !passwords->page[0] || strcmp(passwords->page, passwords->metrics) != 0 ||
           error_set(error, EX_CONFIG,
                     "http.metrics_password_file: it has the page's password, and so would open "
                     "the picture; choose another");
}

static bool verify(const void *settings, struct error *error)
{
    return read_passwords(settings, &(struct passwords){0}, error);
}

static void close_sink(void *sink)
{
    struct http *http = sink;
    http_server_close(http->server);
    picture_mailbox_free(&http->mailbox);
    json_decref(http->schema);
    arena_free(&http->arena);
    free(http);
}

static bool open_parts(struct http *http, const struct sink_context *context,
                       const struct http *previous, struct error *error)
{
    const struct http_settings *settings = http->settings;
    const size_t capacity = prometheus_capacity(context->schema);
    char *buffer = arena_alloc(&http->arena, capacity);
    latest_init(&http->latest, context, &http->arena);
    picture_mailbox_init(&http->mailbox, MAX_SIDE, 1.0 / MAX_PICTURES_PER_SECOND, INFINITY);
    http->schema = page_data_schema(context);
    if (http->arena.failed || !http->schema) {
        return error_no_memory(error);
    }
    http->text = text_over(buffer, capacity);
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

static void *prepare(const void *settings, const struct sink_context *context, const void *previous,
                     struct error *error)
{
    struct http *http = malloc(sizeof *http);
    if (!http) {
        error_no_memory(error);
        return NULL;
    }
    *http = (struct http){.settings = settings, .id = (json_int_t)(random_number() >> 11)};
    if (!open_parts(http, context, previous, error)) {
        close_sink(http);
        return NULL;
    }
    return http;
}

static void start(void *sink, void *previous_sink)
{
    struct http *http = sink, *previous = previous_sink;
    const struct http_settings *settings = http->settings;
    if (previous) {
        latest_inherit(&http->latest, &previous->latest);
        http->id = json_equal(http->schema, previous->schema) ? previous->id : http->id;
    }
    if (previous && !http->server) {
        http->server = previous->server;
        previous->server = NULL;
    } else {
        const bool v6 = strchr(settings->bind, ':') != NULL;
        log_info("the live page is at http://%s%s%s:%d/", v6 ? "[" : "", settings->bind,
                 v6 ? "]" : "", settings->port);
    }
    http_server_set_handler(http->server,
                            (struct http_handler){http, http->passwords.page,
                                                  http->passwords.metrics, answer, send_picture});
    if (previous && previous->mailbox.wanted) {
        http->mailbox.wanted = true;
    }
}

static bool on_layout(void *sink, const struct camera_info *info, struct error *error)
{
    struct http *http = sink;
    latest_layout(&http->latest, info);
    return picture_mailbox_plan(&http->mailbox, http->latest.context->schema, info->width,
                                info->height, error);
}

static void on_camera(void *sink, bool online)
{
    latest_camera(&((struct http *)sink)->latest, online);
}

static bool wants_inspection(void *sink)
{
    return picture_mailbox_wants_frame(&((struct http *)sink)->mailbox);
}

static void on_frame(void *sink, const struct report *report)
{
    struct http *http = sink;
    latest_frame(&http->latest, report);
    if (picture_mailbox_offer(&http->mailbox, report)) {
        http_server_wake(http->server);
    }
}

const struct sink_type http_sink = {
    .enabled = is_enabled,
    .inspects = is_enabled,
    .verify = verify,
    .prepare = prepare,
    .start = start,
    .close = close_sink,
    .layout = on_layout,
    .camera = on_camera,
    .wants_inspection = wants_inspection,
    .frame = on_frame,
};
