#include "base/clock.h"
#include "web/server_private.h"

#include <math.h>
#include <string.h>

static bool opens(const struct http_handler *handler, const char *path, const char *guess)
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
    const double turn = request->reserved
                            ? now
                            : throttle_reserve(&server->throttle, client, now, HTTP_HOLD_SECONDS);
    if (turn == INFINITY) {
        return MHD_HTTP_TOO_MANY_REQUESTS;
    }
    request->reserved = true;
    if (turn > now) {
        request->turn = turn;
        MHD_suspend_connection(request->connection);
        return 0;
    }
    if (!opens(&server->handler, request->path, guess)) {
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

unsigned http_admit(struct http_request *request, const char *method)
{
    const char *host = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, "Host");
    if (request->server->loopback && host && !http_host_is_loopback(host)) {
        return MHD_HTTP_FORBIDDEN;
    }
    const unsigned status = check_password(request);
    const bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    return status == MHD_HTTP_OK && !reads ? MHD_HTTP_METHOD_NOT_ALLOWED : status;
}

const char *http_refusal(unsigned status)
{
    switch (status) {
    case MHD_HTTP_FORBIDDEN:
        return "This server answers only to the names localhost, 127.0.0.1 and [::1].\n";
    case MHD_HTTP_UNAUTHORIZED:
        return "Give the password in http.password_file, with any user name.\n";
    case MHD_HTTP_TOO_MANY_REQUESTS:
        return "Too many wrong passwords; wait a few seconds.\n";
    default:
        return "Only GET and HEAD are served.\n";
    }
}
