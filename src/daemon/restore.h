// Replaces a camera's folder with a backup. The backup is unpacked beside the folder, and checked
// against the configuration. Only then do the two folders change places, atomically.
#pragma once

#include "daemon/config.h"

// Gives the path of the unpacked folder. `running` is the folder of the daemon that asks, or is
// NULL for a command, which is refused while a daemon has the folder. A failure leaves nothing
// behind.
bool restore_prepare(const struct config_origin *origin, const struct camera_folder *running,
                     const char *backup_path, char unpacked[STORE_PATH_SIZE], struct error *error);
// No daemon may be using the camera's folder. The old one is set aside, and the log says where.
bool restore_commit(const char *unpacked, struct error *error);
