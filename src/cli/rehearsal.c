#include "cli/rehearsal.h"

#include "source/driver.h"

struct source_info rehearsal_guess_source(const struct camera_settings *settings)
{
    struct source_info source = camera_guess_source(settings);
    source.fps = source_fps(&settings->source);
    return source;
}

bool rehearsal_plan(struct camera *camera, const struct config *config,
                    const struct camera_settings *settings, const struct source_info *source,
                    struct error *error)
{
    const struct camera_request request = {
        .settings = settings,
        .schema = &config->schema,
        .inspectable = config_inspects(config),
        .warm = true,
        .keeps_pace = true,
        .retries_devices = true,
    };
    return camera_open(camera, &request, error) && camera_plan(camera, source, error);
}
