#include "daemon/control.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

// For each read and write. A client that stalls must not hold up a stop.
static const struct timeval SERVER_TIMEOUT = {.tv_usec = 200000};
static const struct timeval CLIENT_TIMEOUT = {.tv_sec = 5};
// In seconds, for the reply to a queued command.
static const double QUEUED_TIMEOUT = 600;
static const double QUEUED_POLL_PERIOD = 0.02;
enum { LISTEN_BACKLOG = 16 }; // connections

static void set_timeout(int fd, const struct timeval *timeout)
{
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, timeout, sizeof *timeout);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, timeout, sizeof *timeout);
}

// Returns a socket that listens or is connected, or -1 with errno set.
static int open_address(const struct sockaddr_un *address, bool listens)
{
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | (listens ? SOCK_NONBLOCK : 0), 0);
    if (fd < 0) {
        return -1;
    }
    set_timeout(fd, &CLIENT_TIMEOUT);
    const struct sockaddr *place = (const struct sockaddr *)address;
    bool opened;
    if (listens) {
        opened = bind(fd, place, sizeof *address) == 0 && listen(fd, LISTEN_BACKLOG) == 0;
    } else {
        opened = connect(fd, place, sizeof *address) == 0;
    }
    if (!opened) {
        const int cause = errno;
        close(fd);
        errno = cause;
        return -1;
    }
    return fd;
}

// The same, for the socket in a folder.
static int open_in_folder(const char *folder, bool listens)
{
    // A socket's address holds only about 100 bytes, so the folder is reached through
    // /proc/self/fd.
    const int folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0) {
        return -1;
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/control", folder_fd);
    if (listens) {
        unlink(address.sun_path);
    }
    const int fd = open_address(&address, listens);
    const int cause = errno;
    if (listens && fd >= 0) {
        chmod(address.sun_path, 0600);
    }
    close(folder_fd);
    errno = cause;
    return fd;
}

// A folder that cannot be written has its socket in the abstract namespace instead.
static int open_abstract(const char *folder, bool listens)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "camstat-%016" PRIx64,
             hash_bytes(HASH_START, folder, strlen(folder)));
    return open_address(&address, listens);
}

static bool peer_is(int fd, uid_t user)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == user;
}

// Anyone can listen at an abstract address, so the peer must be root, this user or the folder's
// owner.
static int connect_to(const char *folder)
{
    int fd = open_in_folder(folder, false);
    if (fd >= 0 || errno == EAGAIN) {
        return fd;
    }
    fd = open_abstract(folder, false);
    struct stat status;
    if (fd >= 0 && !peer_is(fd, 0) && !peer_is(fd, geteuid()) &&
        !(stat(folder, &status) == 0 && peer_is(fd, status.st_uid))) {
        close(fd);
        errno = EACCES;
        return -1;
    }
    return fd;
}

// Sends the object and frees it. It is converted to text first, since jansson would make a write
// for each token.
static void send_object(int fd, json_t *object)
{
    char *text = json_dumps(object, JSON_FORMAT);
    if (text) {
        send(fd, text, strlen(text), MSG_NOSIGNAL);
    }
    shutdown(fd, SHUT_WR);
    free(text);
    json_decref(object);
}

static size_t receive(void *buffer, size_t size, void *fd)
{
    return read(*(int *)fd, buffer, size);
}

void control_close(struct control_socket *control)
{
    if (control->fd >= 0) {
        close(control->fd);
    }
    control->fd = -1;
}

void control_listen(struct control_socket *control, const char *folder, unsigned claim)
{
    if (claim == control->claim && strcmp(folder, control->folder) == 0) {
        return;
    }
    control_close(control);
    control->claim = claim;
    snprintf(control->folder, sizeof control->folder, "%s", folder);
    if (claim) {
        control->fd = open_in_folder(folder, true);
    }
    if (control->fd < 0) {
        control->fd = open_abstract(folder, true);
    }
    if (control->fd < 0) {
        log_warning("cannot make a socket for %s: %s; `camstat status` and other commands will not "
                    "find this daemon",
                    folder, strerror(errno));
    }
}

void control_serve(const struct control_socket *control, json_t *(*answer)(json_t *request))
{
    const int fd = accept4(control->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0) {
        return;
    }
    if (peer_is(fd, 0) || peer_is(fd, geteuid())) {
        set_timeout(fd, &SERVER_TIMEOUT);
        char bytes[64 * KIB];
        const ssize_t size = recv(fd, bytes, sizeof bytes, MSG_WAITALL);
        json_t *request = json_loadb(bytes, MAX(size, 0), 0, NULL);
        send_object(fd, answer(request));
        json_decref(request);
    }
    close(fd);
}

json_t *control_refusal(int code, const char *format, ...)
{
    char message[sizeof((struct error *)0)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return json_pack("{so si}", "error", json_from_text(message), "code", code);
}

// NULL with errno set if there is no reply.
static json_t *ask(const char *folder, json_t *request)
{
    int fd = connect_to(folder);
    if (fd < 0) {
        return NULL;
    }
    send_object(fd, json_incref(request));
    json_t *reply = json_load_callback(receive, &fd, 0, NULL);
    close(fd);
    errno = ETIMEDOUT;
    return reply;
}

// The daemons that answer, under every root.
struct daemon_search {
    const struct camera_folder *wanted;
    struct text names;
    int matches; // how many of them may be the wanted one
    char match[STORE_PATH_SIZE];
};

// The wanted camera may have a folder under each root, or may have been given a SOURCE.
static void count_daemon(void *context, const char *path)
{
    struct daemon_search *search = context;
    const int fd = connect_to(path);
    if (fd < 0) {
        return;
    }
    close(fd);
    const char *name = strrchr(path, '/') + 1;
    text_printf(&search->names, "%s%s", search->names.length > 0 ? ", " : "", name);
    const struct identity *wanted = &search->wanted->identity;
    struct identity other;
    if (strcmp(name, search->wanted->name) == 0 ||
        (wanted->generated && identity_read(path, &other) && other.generated &&
         other.configuration == wanted->configuration)) {
        search->matches++;
        snprintf(search->match, sizeof search->match, "%s", path);
    }
}

static json_t *ask_elsewhere(const struct camera_folder *folder, json_t *request,
                             struct error *error)
{
    char names[512], roots[FOLDER_MAX_ROOTS][STORE_PATH_SIZE];
    struct daemon_search search = {.wanted = folder, .names = text_over(names, sizeof names)};
    for (int i = 0, count = folder_roots(roots); i < count; i++) {
        folder_list(roots[i], count_daemon, &search);
    }
    if (search.matches > 1) {
        error_set(error, EX_USAGE,
                  "%d daemons run on this configuration; add --set name=NAME for the one you mean. "
                  "These are running: %s",
                  search.matches, names);
        return NULL;
    }
    error_set(error, EX_UNAVAILABLE,
              "no daemon named %s is running; give the same -c and --set as the daemon has, and "
              "use sudo for a system service%s%s",
              folder->name, names[0] ? ". These are running: " : "", names);
    if (search.matches == 0) {
        return NULL;
    }
    return ask(search.match, request);
}

json_t *control_ask(const struct config *config, json_t *request, struct error *error)
{
    json_t *reply = ask(config->folder.path, request);
    if (!reply && (errno == ETIMEDOUT || errno == EAGAIN)) {
        error_set(error, EX_UNAVAILABLE, "the daemon named %s does not answer; see its log",
                  config->name);
    } else if (!reply) {
        reply = ask_elsewhere(&config->folder, request, error);
    }
    json_decref(request);
    const char *refusal = json_string_value(json_object_get(reply, "error"));
    if (refusal) {
        error_set(error, (int)json_integer_value(json_object_get(reply, "code")), "%s", refusal);
        json_decref(reply);
        return NULL;
    }
    return reply;
}

json_t *control_ask_queued(const struct config *config, json_t *request, struct error *error)
{
    const double deadline = clock_monotonic() + QUEUED_TIMEOUT;
    json_t *reply =
        control_ask(config, json_pack("{ss so}", "command", "queue", "request", request), error);
    // Until the command is done, the daemon replies with its ticket.
    while (json_object_get(reply, "ticket")) {
        if (clock_monotonic() > deadline) {
            json_decref(reply);
            error_set(error, EX_UNAVAILABLE, "the daemon named %s takes too long; see its log",
                      config->name);
            return NULL;
        }
        clock_sleep(-1, clock_monotonic() + QUEUED_POLL_PERIOD);
        json_object_set_new(reply, "command", json_string("reply"));
        reply = control_ask(config, reply, error);
    }
    return reply;
}
