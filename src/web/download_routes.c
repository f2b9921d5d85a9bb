#include "web/download_routes.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

static const struct download_route {
    const char *path;
    bool needs_edit;
    const char *arguments[5];
} routes[] = {
    {"/history.json", false, {"from", "to", "path", "by"}},
    {"/history.csv", false, {"from", "to", "path", "by"}},
    {"/events.json", false, {"from", "to", "path", "limit", "before"}},
    {"/events.csv", false, {"from", "to", "path"}},
    {"/spread.json", false, {"from", "to", "path", "of"}},
    {"/event.jpg", false, {"id"}},
    {"/backup", true, {NULL}},
    {HTTP_RESTORE_PATH, true, {"offset", "size"}},
};

static const struct download_route *find_route(const struct http_request *request)
{
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(routes[i].path, http_path(request)) == 0) {
            return &routes[i];
        }
    }
    return NULL;
}

bool download_routes_has(const struct http_request *request)
{
    return find_route(request) != NULL;
}

static json_t *command_for(const struct download_route *route, const struct http_request *request)
{
    json_t *command = json_pack("{ss}", "command", route->path);
    for (size_t i = 0; i < COUNT_OF(route->arguments) && route->arguments[i]; i++) {
        const char *value = http_argument(request, route->arguments[i]);
        json_object_set_new(command, route->arguments[i], json_from_text(value));
    }
    size_t size;
    const char *body = http_body(request, &size);
    if (body) {
        json_object_set_new(command, "body", json_stringn_nocheck(body, size));
    }
    return command;
}

void download_routes_answer(struct requests *downloads, struct http_request *request, bool editable)
{
    const struct download_route *route = find_route(request);
    if (route->needs_edit && !editable) {
        http_reply_text(request, MHD_HTTP_FORBIDDEN,
                        "This needs http.edit; or use `camstat backup` and `camstat restore`.\n");
        return;
    }
    const uint64_t ticket = requests_add(downloads, FROM_DOWNLOAD, command_for(route, request));
    if (ticket) {
        http_hold(request, ticket);
    } else {
        http_reply_text(request, MHD_HTTP_SERVICE_UNAVAILABLE, "The daemon is busy; try again.\n");
    }
}

static unsigned status_of(json_int_t exit_code)
{
    switch (exit_code) {
    case EX_USAGE:
    case EX_DATAERR:
    case EX_CONFIG:
        return MHD_HTTP_BAD_REQUEST;
    case EX_NOINPUT:
        return MHD_HTTP_NOT_FOUND;
    case EX_TEMPFAIL:
        return MHD_HTTP_CONFLICT;
    default:
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

static void send_object(struct http_request *request, const json_t *object)
{
    char text[256];
    const size_t size = json_dumpb(object, text, sizeof text, JSON_FORMAT);
    http_reply(request, MHD_HTTP_OK, "application/json", text, MIN(size, sizeof text));
}

bool download_routes_reply(struct requests *downloads, struct http_request *request,
                           uint64_t ticket)
{
    json_t *reply = requests_take_reply(downloads, ticket);
    if (!reply) {
        return false;
    }
    const char *refusal = json_string_value(json_object_get(reply, "error"));
    const char *type = NULL, *name = NULL;
    int fd = -1;
    if (refusal) {
        const json_int_t code = json_integer_value(json_object_get(reply, "code"));
        http_reply_text(request, status_of(code), refusal);
    } else if (json_unpack(reply, "{si ss s?s}", "fd", &fd, "type", &type, "name", &name) == 0) {
        http_reply_file(request, type, name, fd);
    } else {
        send_object(request, reply);
    }
    json_decref(reply);
    return true;
}
