#include "cli/command.h"
#include "daemon/daemon.h"

enum { FLAG_PRINT };

static bool run(const struct invocation *invocation, const struct config *config,
                struct error *error)
{
    (void)config;
    return daemon_run(&invocation->origin, invocation->command_line, invocation->flags[FLAG_PRINT],
                      error);
}

const struct subcommand run_command = {
    .name = "run",
    .operands = "[SOURCE]",
    .help = "Run the daemon, which watches the camera and publishes its answers.",
    .max_operands = 1,
    .operand_is_source = true,
    .loads_own_config = true,
    .flags = {[FLAG_PRINT] = {"print", NULL, "Also write each summary to standard output."}},
    .run = run,
};
