#include "pipeline/warnings.h"

#include "base/log.h"
#include "pipeline/view.h"

static void warn_of_grey(const struct pipeline_settings *settings, const struct layout *layout)
{
    struct view views[MAX_VIEWS];
    const int count = view_find_all(settings, views);
    bool lacking = false;
    for (int v = 0; v < count; v++) {
        if (view_lacks_colour(&views[v], layout)) {
            lacking = true;
        }
    }
    if (lacking) {
        log_warning(
            "the source is grey, so all that is measured on a red, green or blue channel is "
            "null; have the source send colour, or set channel = \"luma\"");
    }
}

static void warn_of_work_group(const char *owner, const char *device)
{
    log_warning("the work_group of %s selects kernels that are made for a GPU, and can be many "
                "times slower on %s; remove it, or set opencl.kernels = \"strip\"",
                owner, device);
}

static void warn_of_work_groups(const struct gpu_traits *device,
                                const struct pipeline_settings *settings)
{
    if (!device->likes_strips || settings->opencl.kernels != FAMILY_AUTO) {
        return;
    }
    for (int m = 0; m < METRIC_COUNT; m++) {
        const struct metric_common *common = metric_settings_at(&settings->metrics, m);
        if (common->enabled && common->work_group[0]) {
            warn_of_work_group(metric_table[m]->name, device->name);
        }
    }
    struct view views[MAX_VIEWS];
    const int count = view_find_all(settings, views);
    bool shaped = false;
    for (int v = 0; v < count; v++) {
        for (int i = 0; i < views[v].filters->count; i++) {
            if (views[v].filters->items[i].work_group[0] > 0) {
                shaped = true;
            }
        }
    }
    if (shaped) {
        warn_of_work_group("a filter", device->name);
    }
}

void pipeline_warn(const struct pipeline_settings *settings, const struct layout *layout,
                   const struct gpu_traits *device)
{
    warn_of_grey(settings, layout);
    warn_of_work_groups(device, settings);
}
