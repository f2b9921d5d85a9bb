// A detector's process, and the pipes to it. The thread that uses it must have SIGPIPE blocked.
// Every error's message can follow "the detector ".
#pragma once

#include "analyzer/detector/settings.h"
#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

enum { LONGEST_ANSWER = 1024 * 1024 };

struct detector_program {
    pid_t pid; // 0 while it does not run
    int lifeline, input, output;
    char *line; // LONGEST_ANSWER bytes, which the caller provides
    size_t length;
};

bool program_start(struct detector_program *program, const struct detector_command *command,
                   struct error *error);
// Safe if it does not run.
void program_stop(struct detector_program *program);
// Waits until `wake_fd` is readable. It fails if the program ends or writes meanwhile.
bool program_watch(struct detector_program *program, int wake_fd, struct error *error);
// Sends a picture, and reads the answer into `line`. It fails after so many seconds, or as soon as
// `cancel_fd` is readable.
bool program_ask(struct detector_program *program, const uint8_t *picture, size_t size,
                 double seconds, int cancel_fd, struct error *error);
