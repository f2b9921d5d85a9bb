#include "daemon/control.h"

#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

// For each read and write. A client that stalls must not hold up a stop.
static const struct timeval SERVER_PATIENCE = {.tv_usec = 200000}, CLIENT_PATIENCE = {.tv_sec = 5};

static void set_patience(int fd, const struct timeval *patience)
{
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, patience, sizeof *patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, patience, sizeof *patience);
}

// Returns a socket that listens or is connected, or -1 with errno set.
static int open_socket(const char *folder, bool listens)
{
    // An address holds about 100 bytes, so the folder goes by its descriptor.
    const int folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd < 0) {
        return -1;
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/control", folder_fd);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | (listens ? SOCK_NONBLOCK : 0), 0);
    set_patience(fd, &CLIENT_PATIENCE);
    if (listens) {
        unlink(address.sun_path);
    }
    const bool open = listens ? bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                                    chmod(address.sun_path, 0600) == 0 && listen(fd, 16) == 0
                              : connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
    const int cause = errno;
    close(folder_fd);
    if (!open) {
        close(fd);
    }
    errno = cause;
    return open ? fd : -1;
}

// Takes the object over. The text is made first, since jansson would write it a word at a time.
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
    if (claim && (control->fd = open_socket(folder, true)) < 0) {
        log_warning(
            "cannot make the socket %s/control: %s; `camstat status` and `relearn` will not "
            "find this daemon",
            folder, strerror(errno));
    }
}

void control_serve(const struct control_socket *control,
                   json_t *(*answer)(const char *command, const json_t *request))
{
    int fd = accept4(control->fd, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        (peer.uid == 0 || peer.uid == geteuid())) {
        set_patience(fd, &SERVER_PATIENCE);
        char bytes[64 * KIB];
        const ssize_t size = recv(fd, bytes, sizeof bytes, MSG_WAITALL);
        json_t *request = json_loadb(bytes, MAX(size, 0), 0, NULL);
        const char *command = json_string_value(json_object_get(request, "command"));
        send_object(fd, answer(command ? command : "", request));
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
    int fd = open_socket(folder, false);
    if (fd < 0) {
        return NULL;
    }
    send_object(fd, json_incref(request));
    json_t *reply = json_load_callback(receive, &fd, 0, NULL);
    close(fd);
    errno = ETIMEDOUT;
    return reply;
}

// A daemon that has no name, and was given a SOURCE, is named for that; its alias is the name that
// its configuration alone would give. Returns how many under `root` have this alias.
static int find_aliased(const char *root, const char *alias, char folder[PATH_MAX])
{
    int count = 0;
    json_t *request = json_pack("{ss}", "command", "status");
    DIR *folders = opendir(root);
    for (const struct dirent *entry; folders && (entry = readdir(folders));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%.64s", root, entry->d_name);
        json_t *status = ask(path, request);
        const char *its = json_string_value(json_object_get(status, "alias"));
        if (its && strcmp(its, alias) == 0) {
            memcpy(folder, path, PATH_MAX);
            count++;
        }
        json_decref(status);
    }
    if (folders) {
        closedir(folders);
    }
    json_decref(request);
    return count;
}

// Leaves the error alone if no such daemon runs under `root`.
static json_t *ask_under(const char *root, const char *name, json_t *request, struct error *error)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s", root, name);
    json_t *reply = ask(folder, request);
    if (reply) {
        return reply;
    }
    if (errno == ETIMEDOUT || errno == EAGAIN) {
        error_set(error, EX_UNAVAILABLE, "the daemon named %s does not answer; see its log", name);
        return NULL;
    }
    const int count = find_aliased(root, name, folder);
    if (count > 1) {
        error_set(error, EX_USAGE,
                  "%d daemons run on this configuration; add --set name=NAME for the one you mean",
                  count);
    }
    return count == 1 ? ask(folder, request) : NULL;
}

json_t *control_ask(const struct config *config, json_t *request, struct error *error)
{
    error_set(
        error, EX_UNAVAILABLE,
        "no daemon named %s is running; give the same -c and --set as the daemon has, and use "
        "sudo for a system service",
        config->name);
    char root[STORE_PATH_SIZE];
    store_find_root(root);
    json_t *reply = root[0] ? ask_under(root, config->name, request, error) : NULL;
    if (!reply && store_system_root()) {
        reply = ask_under(store_system_root(), config->name, request, error);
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
