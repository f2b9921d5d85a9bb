// Runs an action's command once, for one event. One thread at a time may use it.
#pragma once

#include "actions/settings.h"
#include "report/action_counts.h"

enum { COMMAND_VARIABLES = 4, COMMAND_VARIABLE_BYTES = 256, COMMAND_COMPLAINT_BYTES = 256 };

struct action_input {
    const char *camera;  // its name
    const char *caption; // the event in a few words
    const char *json;    // the event, as one line; it must fit a pipe
    const uint8_t *jpeg;
    size_t jpeg_size; // 0 if there is no picture
};

struct action_command {
    char **environment; // camstat's own, and then those of `variables` that are set
    int inherited_count;
    char variables[COMMAND_VARIABLES][COMMAND_VARIABLE_BYTES];

    // After a failure: its cause, and the end of the command's stderr, which may hold a secret.
    char failure[ACTION_CAUSE_BYTES];
    char complaint[COMMAND_COMPLAINT_BYTES];
};

// Sets arena->failed if memory is short.
void action_command_init(struct action_command *command, struct arena *arena);
// Waits for its end, and returns whether it has succeeded. It is killed, with all that it has
// started, at the action's timeout or once `stop_fd` is readable.
bool action_command_run(struct action_command *command, struct action_settings *action,
                        const struct action_input *input, int stop_fd);
