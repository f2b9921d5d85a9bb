// A dry run of all that the daemon does with the device at its start, for `check` and `probe`.
#pragma once

#include "camera/camera.h"
#include "daemon/config.h"

// A stand-in for a live source that must not be opened, with the rate that would be asked of it.
struct source_info rehearsal_guess_source(const struct camera_settings *settings);

// Chooses, tests and times the device, and plans for `source`. `settings` is the configuration's
// own, or a copy that names another device. Call camera_close() whatever the result.
bool rehearsal_plan(struct camera *camera, const struct config *config,
                    const struct camera_settings *settings, const struct source_info *source,
                    struct error *error);
