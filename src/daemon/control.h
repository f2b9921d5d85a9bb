// The socket `control` in a daemon's state folder, open only to the daemon's user and to root.
// A connection carries one request, {"command": NAME}, and its reply: an object, which has "error"
// if the command failed.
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
void control_serve(const struct control_socket *control, json_t *(*answer)(const char *command));
void control_close(struct control_socket *control);

// Asks the running daemon of a configuration. Returns a new object, or NULL.
json_t *control_ask(const struct config *config, const char *command, struct error *error);
