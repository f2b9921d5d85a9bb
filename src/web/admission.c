#include "base/clock.h"
#include "web/server_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool password_opens(const struct http_handler *handler, const char *path, const char *guess)
{
    const bool of_metrics = strcmp(path, "/metrics") == 0 || strcmp(path, "/healthz") == 0;
    return (handler->password[0] && http_password_matches(handler->password, guess)) ||
           (of_metrics && handler->metrics_password[0] &&
            http_password_matches(handler->metrics_password, guess));
}

static unsigned check_guess(struct http_request *request, const char *guess)
{
    struct http_server *server = request->server;
    const union http_address *client = (const void *)MHD_get_connection_info(
                                           request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
                                           ->client_addr;
    const double now = clock_monotonic();
    double turn = now;
    if (!request->reserved) {
        turn = throttle_reserve(&server->throttle, client, now, HTTP_HOLD_SECONDS);
    }
    if (turn == INFINITY) {
        return MHD_HTTP_TOO_MANY_REQUESTS;
    }
    request->reserved = true;
    if (turn > now) {
        request->turn = turn;
        MHD_suspend_connection(request->connection);
        return 0;
    }
    if (!password_opens(&server->handler, request->path, guess)) {
        return MHD_HTTP_UNAUTHORIZED;
    }
    throttle_refund(&server->throttle, client);
    return MHD_HTTP_OK;
}

static unsigned check_password(struct http_request *request)
{
    const struct http_handler *handler = &request->server->handler;
    if (!handler->password[0] && !handler->metrics_password[0]) {
        return MHD_HTTP_OK;
    }
    char *guess = NULL;
    char *user = MHD_basic_auth_get_username_password(request->connection, &guess);
    const unsigned status = guess ? check_guess(request, guess) : MHD_HTTP_UNAUTHORIZED;
    MHD_free(user);
    MHD_free(guess);
    return status;
}

static const char *header(const struct http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static struct http_verdict admit_post(struct http_request *request)
{
    const char *type = header(request, "Content-Type"), *length = header(request, "Content-Length");
    const struct http_provenance provenance = {
        .site = header(request, "Sec-Fetch-Site"),
        .origin = header(request, "Origin"),
        .host = header(request, "Host"),
        .token = header(request, "Camstat-Token"),
    };
    if (!http_is_own_page(&provenance, request->server->token)) {
        return (struct http_verdict){MHD_HTTP_FORBIDDEN, "Only camstat's own page may edit.\n"};
    }
    // No form can send these types, and another site's script must first ask with OPTIONS.
    const bool restores = strcmp(request->path, HTTP_RESTORE_PATH) == 0;
    if (restores && (!type || strcmp(type, "application/octet-stream") != 0)) {
        return (struct http_verdict){MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                                     "Send application/octet-stream.\n"};
    }
    if (!restores && (!type || strcmp(type, "application/json") != 0)) {
        return (struct http_verdict){MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "Send application/json.\n"};
    }
    if (!length || header(request, "Transfer-Encoding")) {
        return (struct http_verdict){MHD_HTTP_LENGTH_REQUIRED, "Send a Content-Length.\n"};
    }
    const bool too_large = strtoull(length, NULL, 10) > HTTP_MAX_BODY;
    if (too_large && restores) {
        return (struct http_verdict){MHD_HTTP_CONTENT_TOO_LARGE,
                                     "Send a backup in pieces of at most 512 KiB.\n"};
    }
    if (too_large) {
        return (struct http_verdict){MHD_HTTP_CONTENT_TOO_LARGE,
                                     "An edit has at most 512 KiB; use fewer corners, or move "
                                     "some zones to the configuration file.\n"};
    }
    request->body_capacity = strtoul(length, NULL, 10);
    request->body = malloc(request->body_capacity + 1);
    if (!request->body) {
        return (struct http_verdict){MHD_HTTP_INTERNAL_SERVER_ERROR, "Memory is short.\n"};
    }
    return (struct http_verdict){.status = MHD_HTTP_OK};
}

struct http_verdict http_admit(struct http_request *request, const char *method)
{
    const char *host = header(request, "Host");
    if (request->server->loopback && host && !http_host_is_loopback(host)) {
        return (struct http_verdict){
            MHD_HTTP_FORBIDDEN,
            "This server answers only to the names localhost, 127.0.0.1 and [::1].\n"};
    }
    const unsigned status = check_password(request);
    if (status == MHD_HTTP_UNAUTHORIZED) {
        return (struct http_verdict){
            status, "Give the password in http.password_file, with any user name.\n"};
    }
    if (status == MHD_HTTP_TOO_MANY_REQUESTS) {
        return (struct http_verdict){status, "Too many wrong passwords; wait a few seconds.\n"};
    }
    if (status != MHD_HTTP_OK || strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0) {
        return (struct http_verdict){.status = status};
    }
    const bool edits =
        request->server->handler.edits && (strcmp(request->path, HTTP_EDIT_PATH) == 0 ||
                                           strcmp(request->path, HTTP_RESTORE_PATH) == 0);
    const bool previews = strcmp(request->path, HTTP_PREVIEW_PATH) == 0;
    if (strcmp(method, "POST") == 0 && (edits || previews)) {
        return admit_post(request);
    }
    return (struct http_verdict){
        MHD_HTTP_METHOD_NOT_ALLOWED,
        "Only GET and HEAD are served, and with http.edit a POST to " HTTP_EDIT_PATH
        " or " HTTP_RESTORE_PATH ".\n"};
}
