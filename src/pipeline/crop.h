// A crop is the part of a view's plane that some metrics need for some of its zones. It has margins
// wide enough that their numbers are those that the whole plane would give.
#pragma once

#include "model/rectangle.h"
#include "pipeline/view.h"

enum { MAX_CROPS = MAP_MAX_ZONES * METRIC_COUNT };

struct crop {
    struct rectangle area;
    uint32_t zones[METRIC_COUNT]; // a bit for each of the view's zones that is measured here
};

// All of the frame, for all that the view's zones want.
struct crop crop_whole(const struct pipeline_settings *settings, const struct view *view,
                       const struct layout *frame);
// The same work in crops that cost less, if there are such. Returns how many.
int crop_find_all(const struct pipeline_settings *settings, const struct view *view,
                  const struct layout *frame, struct crop crops[MAX_CROPS]);
