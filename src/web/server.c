// Accepts connections, and bounds their number and their time.
#include "base/clock.h"
#include "base/thread.h"
#include "web/server_private.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

const char *http_path(const struct http_request *request)
{
    return request->path;
}

const char *http_argument(const struct http_request *request, const char *key)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, key);
}

const char *http_body(const struct http_request *request, size_t *size)
{
    *size = request->body_size;
    return request->body;
}

static void forget_body(struct http_request *request)
{
    free(request->body);
    request->body = NULL;
    request->body_size = request->body_capacity = 0;
}

void http_hold(struct http_request *request, uint64_t ticket)
{
    forget_body(request);
    request->held = true;
    request->ticket = ticket;
    request->since = clock_monotonic();
    MHD_suspend_connection(request->connection);
}

static struct http_request *find_request(struct http_server *server,
                                         const struct MHD_Connection *connection)
{
    for (int i = 0; i < HTTP_MAX_CONNECTIONS; i++) {
        if (server->requests[i].connection == connection) {
            return &server->requests[i];
        }
    }
    return NULL;
}

// Called for the headers, for each piece of a body, and at the end of the request.
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *body, size_t *body_size, void **seen)
{
    (void)version;
    struct http_server *server = context;
    struct http_request *request = find_request(server, connection);
    if (!request || *body_size > request->body_capacity - request->body_size) {
        return MHD_NO;
    }
    if (*body_size > 0) {
        memcpy(request->body + request->body_size, body, *body_size);
        request->body_size += *body_size;
        *body_size = 0;
        return MHD_YES;
    }
    request->path = path;
    if (!*seen) {
        request->admitted = request->reserved = false;
    }
    if (request->admitted) {
        server->handler.answer(server->handler.owner, request);
    } else {
        const struct http_verdict verdict = http_admit(request, method);
        request->admitted = verdict.status == MHD_HTTP_OK;
        if (!request->admitted && verdict.status != 0) {
            http_reply_text(request, verdict.status, verdict.cause);
        }
    }
    *seen = request;
    return MHD_YES;
}

static void on_answered(void *context, struct MHD_Connection *connection, void **seen,
                        enum MHD_RequestTerminationCode ending)
{
    (void)seen;
    struct http_request *request = find_request(context, connection);
    if (request) {
        forget_body(request);
        request->download_seconds = 0;
    }
    if (request && ending == MHD_REQUEST_TERMINATED_COMPLETED_OK) {
        request->since = clock_monotonic();
    }
}

static void on_connection(void *context, struct MHD_Connection *connection, void **unused,
                          enum MHD_ConnectionNotificationCode change)
{
    (void)unused;
    struct http_server *server = context;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        struct http_request *slot = find_request(server, NULL);
        if (slot) {
            *slot = (struct http_request){
                .connection = connection, .server = server, .since = clock_monotonic()};
            server->connections++;
        }
        return;
    }
    struct http_request *request = find_request(server, connection);
    if (request) {
        *request = (struct http_request){.server = server, .since = clock_monotonic()};
        server->connections--;
    }
    // After reaching its connection limit, libmicrohttpd accepts again only in the run after the
    // one that closed a connection, and its timeout does not ask for that run.
    server->run_again = true;
}

static double deadline(const struct http_request *request)
{
    if (!request->connection) {
        return INFINITY;
    }
    if (request->turn > 0) {
        return request->turn;
    }
    if (request->held && request->ticket) {
        return INFINITY;
    }
    if (request->held) {
        return request->since + HTTP_HOLD_SECONDS;
    }
    if (http_is_crowded(request->server)) {
        return request->since + HTTP_CROWDED_SECONDS;
    }
    return request->since + HTTP_REQUEST_SECONDS + request->download_seconds;
}

// Whether a held request has now had its reply.
static bool resume(struct http_request *request, bool woken, double now)
{
    const struct http_handler *handler = &request->server->handler;
    if (request->ticket) {
        return handler->reply_to_ticket(handler->owner, request, request->ticket);
    }
    if (woken || now >= deadline(request)) {
        handler->resume(handler->owner, request, !woken);
        return true;
    }
    return false;
}

static void poll_requests(struct http_server *server, bool woken)
{
    const double now = clock_monotonic();
    for (int i = 0; i < HTTP_MAX_CONNECTIONS; i++) {
        struct http_request *request = &server->requests[i];
        if (request->held && resume(request, woken, now)) {
            request->held = false;
            request->since = clock_monotonic();
            MHD_resume_connection(request->connection);
        } else if (request->turn > 0 && now >= request->turn) {
            request->turn = 0;
            request->since = now;
            MHD_resume_connection(request->connection);
        } else if (now >= deadline(request)) {
            http_hang_up(request);
        }
    }
}

static double next_deadline(const struct http_server *server)
{
    MHD_UNSIGNED_LONG_LONG milliseconds = 0;
    double next = INFINITY;
    if (MHD_get_timeout(server->daemon, &milliseconds) == MHD_YES) {
        next = clock_monotonic() + milliseconds / 1e3;
    }
    for (int i = 0; i < HTTP_MAX_CONNECTIONS; i++) {
        next = MIN(next, deadline(&server->requests[i]));
    }
    return next;
}

static void *serve(void *context)
{
    struct http_server *server = context;
    struct pollfd waits[] = {
        {.fd = server->wake, .events = POLLIN},
        {.fd = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
         .events = POLLIN},
        {.events = POLLIN},
    };
    pthread_mutex_lock(&server->lock);
    while (!server->stopping) {
        const int timeout = server->run_again ? 0 : clock_poll_timeout(next_deadline(server));

        // Until there is a handler, only the wake-up is watched.
        nfds_t count = 1;
        waits[2].fd = -1;
        if (server->handler.owner) {
            count = COUNT_OF(waits);
            waits[2].fd = server->handler.wake_fd;
        }
        pthread_mutex_unlock(&server->lock);
        poll(waits, count, timeout);
        pthread_mutex_lock(&server->lock);
        eventfd_read(server->wake, &(eventfd_t){0});
        eventfd_read(waits[2].fd, &(eventfd_t){0});
        poll_requests(server, atomic_exchange(&server->woken, false));
        server->run_again = false;
        if (server->handler.owner) {
            MHD_run(server->daemon);
        }
    }
    pthread_mutex_unlock(&server->lock);
    // The library refuses to stop while a connection is suspended.
    for (int i = 0; i < HTTP_MAX_CONNECTIONS; i++) {
        if (server->requests[i].held || server->requests[i].turn > 0) {
            MHD_resume_connection(server->requests[i].connection);
        }
    }
    return NULL;
}

void http_server_set_handler(struct http_server *server, struct http_handler handler)
{
    pthread_mutex_lock(&server->lock);
    server->handler = handler;
    pthread_mutex_unlock(&server->lock);
    eventfd_write(server->wake, 1);
}

void http_server_wake(struct http_server *server)
{
    server->woken = true;
    eventfd_write(server->wake, 1);
}

static void share_port(int listener, int shared)
{
    setsockopt(listener, SOL_SOCKET, SO_REUSEPORT, &shared, sizeof shared);
}

// The socket is ours, and not the library's, so that a failure can name its cause. `previous` is a
// listener, or -1, whose address may overlap this one until it is closed.
static int listen_on(const union http_address *address, int previous)
{
    const int listener =
        socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    share_port(previous, true);
    share_port(listener, previous >= 0);
    const bool listens =
        listener >= 0 &&
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, &address->any, sizeof *address) == 0 && listen(listener, SOMAXCONN) == 0;
    const int cause = errno;
    share_port(previous, false);
    share_port(listener, false);
    if (!listens) {
        close(listener);
    }
    errno = cause;
    return listens ? listener : -1;
}

static bool start(struct http_server *server, const char *host, int port, int previous,
                  struct error *error)
{
    union http_address address;
    int listener = -1;
    if (http_address_parse(host, port, &address)) {
        listener = listen_on(&address, previous);
    }
    server->listener = listener;
    if (listener < 0) {
        const char *cure = "set http.bind to an address of this machine";
        if (errno == EADDRINUSE || errno == EACCES) {
            cure = "choose another http.port";
        }
        return error_set(error, EX_UNAVAILABLE, "cannot serve HTTP on %s port %d: %s; %s", host,
                         port, strerror(errno), cure);
    }
    server->loopback = http_address_is_loopback(&address);
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)HTTP_MAX_CONNECTIONS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_NOTIFY_COMPLETED, on_answered, server, MHD_OPTION_END);
    server->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (!server->daemon || server->wake < 0) {
        return error_set(error, EX_OSERR,
                         "cannot start the HTTP server; raise the limits on files or memory");
    }
    server->running = thread_start(&server->thread, "http", serve, server, error);
    return server->running;
}

struct http_server *http_server_open(const char *host, int port, const struct http_server *previous,
                                     struct error *error)
{
    struct http_server *server = malloc(sizeof *server);
    if (!server) {
        error_no_memory(error);
        return NULL;
    }
    *server = (struct http_server){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = -1};
    if (!start(server, host, port, previous ? previous->listener : -1, error)) {
        http_server_close(server);
        return NULL;
    }
    return server;
}

void http_server_close(struct http_server *server)
{
    if (!server) {
        return;
    }
    if (server->running) {
        server->stopping = true;
        eventfd_write(server->wake, 1);
        pthread_join(server->thread, NULL);
    }
    if (server->daemon) {
        MHD_stop_daemon(server->daemon);
    }
    if (server->wake >= 0) {
        close(server->wake);
    }
    free(server);
}
