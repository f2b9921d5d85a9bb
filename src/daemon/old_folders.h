// Gathers into a camera's one folder what 0.2.0 kept for it in others. Each step can be repeated,
// so a kill at any point loses nothing.
#pragma once

#include "daemon/folder.h"

// For a daemon that starts. It does nothing once a daemon of a later version has used the folder.
void old_folders_gather(const struct folder_query *query, const struct camera_folder *folder);
