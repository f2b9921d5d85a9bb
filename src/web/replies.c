// Sends replies, each with the headers that keep a browser from misusing it.
#include "web/server_private.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

// The library sees the end of the stream, and closes the connection.
void http_hang_up(struct http_request *request)
{
    shutdown(
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        SHUT_RDWR);
    request->since = INFINITY;
}

// Bodies are mapped, since unmapping returns memory to the system at once. With malloc(), pictures
// of varying sizes would leave the heap at its peak size.
struct body {
    size_t mapped;
    char bytes[];
};

static void free_body(void *body)
{
    munmap(body, ((struct body *)body)->mapped);
}

static struct MHD_Response *copy_body(const void *bytes, size_t size)
{
    const size_t mapped = sizeof(struct body) + size;
    struct body *body = mmap(NULL, mapped, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (body == MAP_FAILED) {
        return NULL;
    }
    body->mapped = mapped;
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        size, memcpy(body->bytes, bytes, size), free_body, body);
    if (!response) {
        free_body(body);
    }
    return response;
}

static void add_policy(struct MHD_Response *response, const char *frame_ancestors)
{
    // The older header cannot name a site, so it serves only to refuse all.
    if (!frame_ancestors[0]) {
        frame_ancestors = "'none'";
        MHD_add_response_header(response, "X-Frame-Options", "DENY");
    }
    char policy[4 * KIB];
    snprintf(policy, sizeof policy,
             "default-src 'self'; img-src 'self' blob:; frame-ancestors %s; form-action 'none'",
             frame_ancestors);
    MHD_add_response_header(response, "Content-Security-Policy", policy);
}

// Takes the response over, which is NULL if memory was short.
static void send_response(struct http_request *request, unsigned status, const char *type,
                          struct MHD_Response *response)
{
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
    };
    if (!response) {
        http_hang_up(request);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    }
    add_policy(response, request->server->handler.frame_ancestors);
    if (status == MHD_HTTP_UNAUTHORIZED) {
        MHD_add_response_header(response, "WWW-Authenticate",
                                "Basic realm=\"camstat\", charset=\"UTF-8\"");
    } else if (status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        MHD_add_response_header(response, "Allow", "GET, HEAD");
    }
    if (http_is_crowded(request->server)) {
        MHD_add_response_header(response, "Connection", "close");
    }
    MHD_queue_response(request->connection, status, response);
    MHD_destroy_response(response);
}

void http_reply(struct http_request *request, unsigned status, const char *type, const void *body,
                size_t size)
{
    send_response(request, status, type, copy_body(body, size));
}

void http_reply_file(struct http_request *request, const char *type, const char *name, int fd)
{
    struct stat status = {0};
    fstat(fd, &status);
    struct MHD_Response *response = MHD_create_response_from_fd64(status.st_size, fd);
    if (!response) {
        close(fd);
    } else if (name) {
        char disposition[256];
        snprintf(disposition, sizeof disposition, "attachment; filename=\"%s\"", name);
        MHD_add_response_header(response, "Content-Disposition", disposition);
    }
    request->download_seconds = (double)status.st_size / HTTP_SLOWEST_DOWNLOAD;
    send_response(request, MHD_HTTP_OK, type, response);
}

void http_reply_text(struct http_request *request, unsigned status, const char *text)
{
    http_reply(request, status, "text/plain; charset=utf-8", text, strlen(text));
}

// It is made late, since a board that has just booted may have no random numbers yet.
void http_reply_token(struct http_request *request)
{
    struct http_server *server = request->server;
    uint64_t words[2];
    if (!server->token[0] && getrandom(words, sizeof words, GRND_NONBLOCK) == sizeof words) {
        snprintf(server->token, sizeof server->token, "%016" PRIx64 "%016" PRIx64, words[0],
                 words[1]);
    }
    http_reply_text(request, MHD_HTTP_OK, server->token);
}
