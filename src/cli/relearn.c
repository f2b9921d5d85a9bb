#include "base/log.h"
#include "cli/command.h"
#include "daemon/state_folder.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static bool relearn(const struct invocation *invocation, const struct config *config,
                    struct error *error)
{
    (void)invocation;
    if (!config->pipeline.metrics.health.common.enabled) {
        return error_set(error, EX_CONFIG, "health is not enabled, so there is no scene to learn");
    }
    pid_t daemon = 0;
    if (!state_folder_find_daemon(config, &daemon, error)) {
        return false;
    }
    if (kill(daemon, SIGUSR1) != 0) {
        return error_set(error, EX_NOPERM, "cannot reach the daemon (process %d): %s; use sudo",
                         (int)daemon, strerror(errno));
    }
    log_info("asked the daemon (process %d) to learn its scene again", (int)daemon);
    return true;
}

const struct subcommand relearn_command = {
    .name = "relearn",
    .operands = "[SOURCE]",
    .help = "Tell the running daemon of this configuration to learn its scene again.",
    .max_operands = 1,
    .operand_is_source = true,
    .run = relearn,
};
