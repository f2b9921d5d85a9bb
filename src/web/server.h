// libmicrohttpd on one thread of ours, with connections bounded in number and in time. It answers
// only those whom access.h admits. With no client it sleeps.
#pragma once

#include "base/error.h"
#include "web/access.h"

#include <stdint.h>

enum {
    HTTP_MAX_CONNECTIONS = 32,
    HTTP_REQUEST_SECONDS = 15,        // to send a request and read all of its answer
    HTTP_CROWDED_SECONDS = 2,         // the same, while every connection is taken
    HTTP_HOLD_SECONDS = 5,            // the longest that a picture or a guess is put off
    HTTP_SLOWEST_DOWNLOAD = 64 * KIB, // bytes a second, for which a file gets more time
    HTTP_MAX_BODY = 512 * KIB,
};

#define HTTP_EDIT_PATH "/edit"
#define HTTP_RESTORE_PATH "/restore"
// Takes a POST even with editing off, since its one command changes nothing.
#define HTTP_PREVIEW_PATH "/preview"

struct http_request;

// Its calls come from the server's thread.
struct http_handler {
    void *owner;
    // The second opens only /metrics and /healthz. If both are empty, none is asked for.
    const char *password, *metrics_password;
    const char *frame_ancestors; // origins with spaces between them, or ""
    bool edits;  // whether it takes its own page's POSTs to HTTP_EDIT_PATH and HTTP_RESTORE_PATH
    int wake_fd; // an eventfd, written when a ticket's reply may have come
    // Ends with http_reply() or http_hold().
    void (*answer)(void *owner, struct http_request *request);
    // Replies to a request held with no ticket: after http_server_wake(), or `late` without one.
    void (*resume)(void *owner, struct http_request *request, bool late);
    // Replies to a request held with a ticket, or returns false if it cannot yet.
    bool (*reply_to_ticket)(void *owner, struct http_request *request, uint64_t ticket);
};

struct http_server;

// Listens, but answers nobody until it has a handler. `previous`, which may be NULL, is a server
// that this one is to replace, and so may share its port.
struct http_server *http_server_open(const char *host, int port, const struct http_server *previous,
                                     struct error *error);
// Once this returns, the handler before it gets no more calls. No connection is lost.
void http_server_set_handler(struct http_server *server, struct http_handler handler);
// Takes NULL.
void http_server_close(struct http_server *server);
// Resumes the held requests. Any thread may call it, and it never waits.
void http_server_wake(struct http_server *server);

const char *http_path(const struct http_request *request);
// A value from the query, or NULL.
const char *http_argument(const struct http_request *request, const char *key);
// A POST's body, or NULL for a GET or a HEAD.
const char *http_body(const struct http_request *request, size_t *size);
// With a `ticket` other than 0, it is held for as long as that takes.
void http_hold(struct http_request *request, uint64_t ticket);
// Copies the body.
void http_reply(struct http_request *request, unsigned status, const char *type, const void *body,
                size_t size);
// Takes the file over, and sends all of it. With a `name`, the browser saves it.
void http_reply_file(struct http_request *request, const char *type, const char *name, int fd);
void http_reply_text(struct http_request *request, unsigned status, const char *text);
// With the secret that shows an edit to be from the server's own page. See http_is_own_page().
void http_reply_token(struct http_request *request);
