// The table of commands that a running daemon takes: from a signal, through its socket, over MQTT
// or from the page. A request is a JSON object with "command" and any arguments. A reply is an
// object, which has "error" and "code" if the command failed.
#pragma once

#include "daemon/instance.h"

// Runs a command, and returns a new reply. Commands from a signal or the socket never block for
// long.
json_t *commands_run(struct daemon_context *context, const struct instance *running,
                     enum command_origin origin, json_t *request);
// Starts the thread that runs the commands which the page and MQTT have queued. It lasts as long
// as the process, and so must the arguments.
bool commands_start(struct daemon_context *context, const struct instance *running,
                    struct error *error);
