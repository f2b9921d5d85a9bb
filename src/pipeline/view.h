// A view is one way of making a plane from the frame, with the zones that are measured on it.
#pragma once

#include "pipeline/settings.h"

enum { MAX_VIEWS = 1 + MAX_ZONES };

struct view {
    const struct filter_chain *filters;
    enum channel channel;     // CHANNEL_AUTO only if objects will choose
    int zones[MAP_MAX_ZONES]; // indexes into the settings' zones
    int zone_count;
    bool own_plane; // and not the frame's
};

// Groups the zones that can share a plane, and leaves out those with no metrics. The first view is
// the frame's. Returns how many.
int view_find_all(const struct pipeline_settings *settings, struct view views[MAX_VIEWS]);
// Whether it is of a colour, and the frame is grey.
bool view_lacks_colour(const struct view *view, const struct layout *layout);
