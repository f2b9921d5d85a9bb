#include "web/routes.h"

#include "base/asset.h"
#include "report/prometheus.h"
#include "web/download_routes.h"
#include "web/page_data.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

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
    } else if (http->latest.context->telemetry->paused) {
        http_reply_text(request, MHD_HTTP_OK, "paused\n");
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
    const char *zone_text = http_argument(request, "zone");
    const char *since_text = http_argument(request, "since");
    const int zone = zone_text ? (int)strtol(zone_text, NULL, 10) : WHOLE_FRAME;
    const uint64_t since = since_text ? strtoull(since_text, NULL, 10) : 0;
    pthread_mutex_lock(&http->latest.lock);
    json_t *update = page_data_update(&http->latest, zone, since);
    pthread_mutex_unlock(&http->latest.lock);
    send_json(http, request, update);
}

// From a list such as "?show=edges,zones". With none, all are shown.
static bool read_overlays(const struct http_request *request, unsigned *overlays)
{
    const char *list = http_argument(request, "show");
    *overlays = list ? 0 : OVERLAY_ALL;
    if (http_argument(request, "colour")) {
        *overlays |= PICTURE_COLOUR;
    }
    if (http_argument(request, "full")) {
        *overlays |= PICTURE_FULL_SIZE;
    }
    while (list && *list) {
        const size_t length = strcspn(list, ",");
        const unsigned overlay = overlay_find(list, length);
        if (!overlay) {
            return false;
        }
        *overlays |= overlay;
        list += length;
        if (*list == ',') {
            list++;
        }
    }
    return true;
}

static void answer_picture(struct http *http, struct http_request *request)
{
    unsigned overlays = 0;
    if (!read_overlays(request, &overlays)) {
        http_reply_text(request, MHD_HTTP_BAD_REQUEST,
                        "`show` is a list of edges, blobs, keypoints, objects, motion, movers, "
                        "lines, zones, answers, legend.\n");
    } else if (!http->latest.camera_online) {
        http_reply_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "The camera is offline.\n");
    } else {
        http_hold(request, 0);
        http->mailbox.wanted = true;
    }
}

static void send_picture(void *context, struct http_request *request, bool late)
{
    struct picture_mailbox *mailbox = &((struct http *)context)->mailbox;
    unsigned overlays = 0;
    read_overlays(request, &overlays);
    pthread_mutex_lock(&mailbox->lock);
    const struct annotation *picture = NULL;
    if (!late) {
        picture = picture_mailbox_picture(mailbox, overlays);
    }
    if (picture) {
        http_reply(request, MHD_HTTP_OK, "image/jpeg", picture->jpeg, picture->size);
    } else {
        http_reply_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "No frame came in time.\n");
    }
    pthread_mutex_unlock(&mailbox->lock);
}

static void answer_edit(struct http *http, struct http_request *request, json_t *command)
{
    if (strcmp(http_path(request), HTTP_PREVIEW_PATH) == 0) {
        json_object_set_new(command, "command", json_string("preview"));
    }
    if (!command) {
        http_reply_text(request, MHD_HTTP_BAD_REQUEST, "Send a JSON object.\n");
        return;
    }
    const uint64_t ticket = requests_add(http->latest.context->requests, FROM_PAGE, command);
    if (ticket) {
        http_hold(request, ticket);
    } else {
        http_reply_text(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                        "The daemon is busy with other edits; try again.\n");
    }
}

static unsigned status_of(json_int_t exit_code)
{
    switch (exit_code) {
    case EX_TEMPFAIL:
        return MHD_HTTP_CONFLICT;
    case EX_CANTCREAT:
    case EX_OSERR:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    default:
        return MHD_HTTP_BAD_REQUEST;
    }
}

static bool send_reply(void *context, struct http_request *request, uint64_t ticket)
{
    struct http *http = context;
    if (download_routes_has(request)) {
        return download_routes_reply(http->latest.context->downloads, request, ticket);
    }
    json_t *reply = requests_take_reply(http->latest.context->requests, ticket);
    const char *refusal = json_string_value(json_object_get(reply, "error"));
    if (refusal) {
        http_reply_text(request, status_of(json_integer_value(json_object_get(reply, "code"))),
                        refusal);
        json_decref(reply);
    } else if (reply) {
        send_json(http, request, reply);
    }
    return reply;
}

static void answer_file(struct http_request *request)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css"},
                                           {".js", "text/javascript"},
                                           {".svg", "image/svg+xml"}};
    const char *path = http_path(request);
    if (strcmp(path, "/") == 0) {
        path = "/index.html";
    }
    char name[128];
    snprintf(name, sizeof name, "src/web/page%s", path);
    const char *file = asset_find(name);
    for (size_t i = 0; file && i < COUNT_OF(types); i++) {
        if (strcmp(strrchr(name, '.'), types[i][0]) == 0) {
            http_reply(request, MHD_HTTP_OK, types[i][1], file, strlen(file));
            return;
        }
    }
    http_reply_text(request, MHD_HTTP_NOT_FOUND, "Try /, /metrics, /healthz or /picture.jpg.\n");
}

static void answer_token(struct http *http, struct http_request *request)
{
    (void)http;
    http_reply_token(request);
}

static const struct route {
    const char *path;
    void (*answer)(struct http *http, struct http_request *request);
} routes[] = {
    {"/metrics", answer_metrics},     {"/healthz", answer_health},
    {"/picture.jpg", answer_picture}, {"/schema.json", answer_schema},
    {"/update.json", answer_update},  {"/token", answer_token},
};

static void answer(void *context, struct http_request *request)
{
    const struct http *http = context;
    if (download_routes_has(request)) {
        download_routes_answer(http->latest.context->downloads, request, http->settings->edit);
        return;
    }
    size_t size;
    const char *body = http_body(request, &size);
    if (body) {
        answer_edit(context, request, json_loadb(body, size, 0, NULL));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(routes[i].path, http_path(request)) == 0) {
            routes[i].answer(context, request);
            return;
        }
    }
    answer_file(request);
}

struct http_handler routes_handler(struct http *http)
{
    return (struct http_handler){
        .owner = http,
        .password = http->passwords.page,
        .metrics_password = http->passwords.metrics,
        .frame_ancestors = http->frame_ancestors,
        .edits = http->settings->edit,
        .wake_fd = http->latest.context->requests->answered_fd,
        .answer = answer,
        .resume = send_picture,
        .reply_to_ticket = send_reply,
    };
}
