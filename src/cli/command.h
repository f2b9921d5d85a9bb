// A command is one descriptor and one row in main.c. Parsing and --help derive from it.
#pragma once

#include "daemon/config.h"

#include <stdio.h>

enum {
    COMMAND_MAX_FLAGS = 12,
    COMMAND_MAX_SECONDS = 3600, // the longest that a command may be told to wait or to work
};

struct flag {
    const char *name;  // without its dashes
    const char *value; // what its value is called, or NULL if it takes none
    const char *help;
};

// What the user typed. It points into argv.
struct invocation {
    struct config_origin origin;
    char *const *command_line; // all of it, from the program's name to NULL
    char **operands;
    int operand_count;
    // In the order of the command's flags: NULL if not given, "" if given and it takes no value.
    const char *flags[COMMAND_MAX_FLAGS];
    bool help;
};

struct subcommand {
    const char *name;
    const char *operands; // for the usage line: "INPUT...", or NULL
    const char *help;
    int min_operands, max_operands;
    bool operand_is_source; // an operand replaces the configuration's source
    bool loads_own_config;  // if set, `run` is given NULL as its configuration
    struct flag flags[COMMAND_MAX_FLAGS];
    // The caller logs the error and exits with its code.
    bool (*run)(const struct invocation *invocation, const struct config *config,
                struct error *error);
};

extern const struct subcommand analyze_command, bench_command, tune_command, check_command,
    probe_command, relearn_command, reset_command, run_command, status_command, teach_command,
    history_command, backup_command, restore_command, pause_command, resume_command;

// argv[0] is the command's name. Every command takes -c, --set and --help.
bool command_parse(const struct subcommand *command, int argc, char **argv,
                   struct invocation *invocation, struct error *error);
void command_print_help(const struct subcommand *command, FILE *out);
// Parses a number of seconds from `least` to `most`. `name` is the flag or operand, for the
// message.
bool command_parse_seconds(const char *name, const char *text, double least, double most,
                           double *seconds, struct error *error);

// Flushes stdout. False if anything written there so far was lost.
bool command_flush(struct error *error);
