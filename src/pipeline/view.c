#include "pipeline/view.h"

#include <string.h>

// Settings are zeroed before they are filled, so equal chains have equal bytes.
static bool same_plane(const struct view *a, const struct view *b)
{
    return a->channel == b->channel && a->filters->count == b->filters->count &&
           memcmp(a->filters->items, b->filters->items,
                  a->filters->count * sizeof a->filters->items[0]) == 0;
}

int view_find_all(const struct pipeline_settings *settings, struct view views[MAX_VIEWS])
{
    views[0] =
        (struct view){.channel = settings->plane.channel, .filters = &settings->plane.filters};
    int count = 1;
    for (int z = 0; z < settings->zones.count; z++) {
        const struct plane_settings *own = &settings->zones.items[z].plane;
        views[count] = (struct view){
            .channel = own->channel < 0 ? settings->plane.channel : own->channel,
            .filters = own->filters.count < 0 ? &settings->plane.filters : &own->filters,
        };
        struct view *view = views;
        while (!same_plane(view, &views[count])) {
            view++;
        }
        count += view == &views[count];
        view->zones[view->zone_count++] = z;
    }
    return count;
}
