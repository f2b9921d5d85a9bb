#pragma once

#include "daemon/config.h"

// Measures and publishes until a stop, the end of the source or a failure. A process may call it
// once, before it has started any thread.
bool daemon_run(const struct config_origin *origin, bool prints, struct error *error);
