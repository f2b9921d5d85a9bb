#include "base/log.h"
#include "cli/command.h"
#include "daemon/control.h"

static bool relearn(const struct invocation *invocation, const struct config *config,
                    struct error *error)
{
    (void)invocation;
    if (!config->camera.pipeline.metrics.health.common.enabled) {
        return error_set(error, EX_CONFIG, "health is not enabled, so there is no scene to learn");
    }
    json_t *reply = control_ask(config, json_pack("{ss}", "command", "relearn"), error);
    if (reply) {
        log_info("asked the daemon to learn its scene again");
    }
    json_decref(reply);
    return reply;
}

const struct subcommand relearn_command = {
    .name = "relearn",
    .operands = "[SOURCE]",
    .help = "Tell the running daemon of this configuration to learn its scene again.",
    .max_operands = 1,
    .operand_is_source = true,
    .run = relearn,
};
