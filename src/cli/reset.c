#include "base/log.h"
#include "cli/command.h"
#include "daemon/control.h"

#include <limits.h>

static bool reset(const struct invocation *invocation, const struct config *config,
                  struct error *error)
{
    json_t *names = json_array();
    for (int i = 0; i < invocation->operand_count; i++) {
        json_array_append_new(names, json_from_text(invocation->operands[i]));
    }
    json_t *reply =
        control_ask(config, json_pack("{ss so}", "command", "reset", "names", names), error);
    if (reply) {
        log_info("the totals start again from zero");
    }
    json_decref(reply);
    return reply;
}

const struct subcommand reset_command = {
    .name = "reset",
    .operands = "[NAME...]",
    .help = "Set the totals of the named lines and rules to zero, or all totals.",
    .max_operands = INT_MAX,
    .run = reset,
};
