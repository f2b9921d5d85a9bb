// The program of source.command. Its arguments may hold passwords, so no message repeats them,
// even by way of what the program itself says.
#pragma once

#include "source/source.h"

#include <signal.h>
#include <sys/types.h>

// A zeroed command is not running.
struct running_command {
    const struct source_command *words;
    pid_t pid;
    int lifeline;
    int messages; // its stderr, or -1 once that has ended
    char last_line[400];
    size_t line_length;
    bool line_ended;
};

// The program's name alone.
void command_name(const struct source_command *words, char *name, size_t size);

// Runs it, with no shell, in a process group of its own. Returns its stdout, which the caller
// closes, or -1.
int command_start(struct running_command *command, const struct source_command *words,
                  struct error *error);
// The same for any program, with `input` as its stdin. The cause of a failure is in errno.
int command_spawn(struct running_command *command, char *const arguments[], int input);
// Reads some of its stderr, without waiting. Returns whether there was any.
bool command_listen(struct running_command *command);
// For a program whose output has ended: stops it, and says how it ended, as process_await() does.
siginfo_t command_await(struct running_command *command);
// The same, but returns false if it had failed.
bool command_finish(struct running_command *command, struct error *error);
// Ends the whole group within a fraction of a second, and reaps the program. Safe to repeat.
void command_stop(struct running_command *command);
