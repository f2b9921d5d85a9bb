#include "pipeline/view.h"

#include <string.h>

// Settings are zeroed before they are filled, so equal chains have equal bytes.
static bool same_plane(const struct view *a, const struct view *b)
{
    return a->channel == b->channel && a->filters->count == b->filters->count &&
           memcmp(a->filters->items, b->filters->items,
                  a->filters->count * sizeof a->filters->items[0]) == 0;
}

static struct view make_view(const struct pipeline_settings *settings,
                             const struct plane_settings *own)
{
    struct view view = {
        .channel = own->channel < 0 ? settings->plane.channel : own->channel,
        .filters = own->filters.count < 0 ? &settings->plane.filters : &own->filters,
    };
    // Filters are set for the levels of one channel.
    const bool may_choose = settings->metrics.objects.common.enabled && view.filters->count == 0;
    if (view.channel == CHANNEL_AUTO && !may_choose) {
        view.channel = CHANNEL_LUMA;
    }
    return view;
}

int view_find_all(const struct pipeline_settings *settings, struct view views[MAX_VIEWS])
{
    views[0] = make_view(settings, &settings->plane);
    int count = 1;
    for (int z = 0; z < settings->zones.count; z++) {
        if (settings->zones.items[z].metrics.count == 0) {
            continue;
        }
        views[count] = make_view(settings, &settings->zones.items[z].plane);
        views[count].own_plane = !same_plane(&views[0], &views[count]);
        struct view *view = views;
        while (!same_plane(view, &views[count]) || view->zone_count == MAP_MAX_ZONES) {
            view++;
        }
        if (view == &views[count]) {
            count++;
        }
        view->zones[view->zone_count++] = z;
    }
    return count;
}

bool view_lacks_colour(const struct view *view, const struct layout *layout)
{
    return layout->model == COLOUR_GREY && view->channel >= CHANNEL_RED &&
           view->channel <= CHANNEL_BLUE;
}
