// What a camera's configuration adds to its backup, and keeps out of it.
#pragma once

#include "daemon/config.h"

// Writes a backup to a new file at `path`. Besides the camera's folder, it holds the configuration
// file's own zones, lines and other named items, and any of their examples that are kept outside
// that folder.
bool backup_make(const struct config *config, const struct config_origin *origin, const char *path,
                 struct error *error);
// Returns a new array with the paths of the configuration's files, and of those that it names, such
// as passwords, keys and scripts.
json_t *backup_private_files(const struct config *config, const struct config_origin *origin);
// Returns a new object: for each folder of examples that the configuration keeps elsewhere, its
// name in a backup and its path.
json_t *backup_outside_folders(const struct config *config);
// Whether a file or a folder that exists is in the camera's folder, once links are followed.
bool backup_folder_holds(const char *folder, const char *path);
