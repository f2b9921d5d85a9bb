#pragma once

#include "daemon/config.h"

// Measures and publishes until a stop, the end of the source or a failure. A process may call it
// once, before it has started any thread. After a restore, it runs its `command_line` again.
bool daemon_run(const struct config_origin *origin, char *const *command_line, bool prints,
                struct error *error);
