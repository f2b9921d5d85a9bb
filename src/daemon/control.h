// The socket `control` in a daemon's state folder, open only to the daemon's user and to root.
// A connection carries one request, {"command": NAME} with any arguments, and its reply: an object,
// which has "error" and "code" if the command failed.
#pragma once

#include "base/json.h"
#include "daemon/config.h"

struct control_socket {
    int fd; // or -1
    char folder[STORE_PATH_SIZE];
    unsigned claim;
};

// Listens in a store's folder, unless it does so already under the same store_claim().
void control_listen(struct control_socket *control, const char *folder, unsigned claim);
// Answers a client who is waiting. `answer` returns a new object.
void control_serve(const struct control_socket *control, json_t *(*answer)(json_t *request));
// The reply to a command that fails with this exit code.
json_t *control_refusal(int code, const char *format, ...) PRINTF_LIKE(2);
void control_close(struct control_socket *control);

// Sends a request to the running daemon of a configuration, and frees the request. Returns a new
// reply, or NULL.
json_t *control_ask(const struct config *config, json_t *request, struct error *error);
// The same, for a command that the daemon queues, since it may take minutes.
json_t *control_ask_queued(const struct config *config, json_t *request, struct error *error);
