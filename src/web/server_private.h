// What server.c shares with admission.c, which decides whether a request is answered, and with
// replies.c.
#pragma once

#include "web/server.h"
#include "web/throttle.h"

#include <microhttpd.h>
#include <pthread.h>
#include <stdatomic.h>

// One for each connection, which carries one request at a time.
struct http_request {
    struct MHD_Connection *connection; // NULL in a free slot
    struct http_server *server;
    const char *path;
    // When the current wait began: for the client or, if the request is held, for our reply. The
    // library's own timeout only measures silence, so a client could defeat it with an occasional
    // byte.
    double since;
    double download_seconds; // how much longer the client may take to read this reply
    bool held;
    uint64_t ticket;
    char *body; // allocated once a POST is admitted
    size_t body_size, body_capacity;
    bool admitted;
    double turn;   // when the throttle lets its password be checked; 0 if not waiting
    bool reserved; // the throttle has counted its guess
};

struct http_server {
    struct MHD_Daemon *daemon;
    pthread_mutex_t lock; // held by the thread unless it sleeps
    struct http_handler handler;
    bool loopback;
    char token[2 * sizeof(uint64_t[2]) + 1]; // hexadecimal; empty until a page asks for it
    int listener, wake;
    pthread_t thread;
    bool running;
    atomic_bool stopping, woken;
    int connections;
    bool run_again;
    struct throttle throttle;
    struct http_request requests[HTTP_MAX_CONNECTIONS];
};

// Ends the connection with no reply.
void http_hang_up(struct http_request *request);

// Whether others may be waiting to connect. Idle viewers must not lock out a scrape then.
static inline bool http_is_crowded(const struct http_server *server)
{
    return server->connections == HTTP_MAX_CONNECTIONS;
}

struct http_verdict {
    unsigned status;   // 200, a refusal's, or 0 if it has been suspended until its `turn`
    const char *cause; // the text of a refusal
};

// Makes room for the body of a POST that it admits.
struct http_verdict http_admit(struct http_request *request, const char *method);
