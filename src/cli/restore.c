#include "daemon/restore.h"
#include "cli/command.h"

static bool restore(const struct invocation *invocation, const struct config *config,
                    struct error *error)
{
    (void)config;
    const char *path = invocation->operands[0];
    char unpacked[STORE_PATH_SIZE];
    if (!restore_prepare(&invocation->origin, NULL, path, unpacked, error)) {
        return error_prefix(error, "%s is not restored", path);
    }
    return restore_commit(unpacked, error);
}

// It loads its own configuration, so that it still works when the page's saved edits no longer
// load.
const struct subcommand restore_command = {
    .name = "restore",
    .operands = "FILE",
    .help = "Replace a camera's stored data with a backup. Stop the daemon first.",
    .min_operands = 1,
    .max_operands = 1,
    .loads_own_config = true,
    .run = restore,
};
