#include "analyzer/classifier/occlusion.h"

#include "analyzer/latch.h"
#include "analyzer/tracks/box.h"

// A mover is in a zone if it covers this share of the zone's bounding box.
static const float CROSSED_SHARE = 0.1F;
// A mover has stopped if it goes less than this share of its size in this many seconds.
static const float STEP_SHARE = 0.1F;
static const double STOP_SECONDS = 3;

static struct box box_around_zone(const struct polygon *zone, const struct motion *motion)
{
    struct box around = {0, 0, (float)motion->width, (float)motion->height};
    for (int i = 0; i < zone->count; i++) {
        const float x = (float)(zone->items[i].items[0] * motion->width);
        const float y = (float)(zone->items[i].items[1] * motion->height);
        const struct box corner = {x, y, x, y};
        if (i == 0) {
            around = corner;
        } else {
            around = box_union(around, corner);
        }
    }
    return around;
}

bool occlusion_update(struct occlusion *occlusion, const struct polygon *zone,
                      const struct motion *motion, double time)
{
    struct box movers = {0};
    int count = 0;
    for (int i = 0; motion && i < motion->mover_count; i++) {
        const struct box around = box_around_zone(zone, motion);
        if (box_overlap(around, motion->movers[i]) > CROSSED_SHARE * box_area(around)) {
            if (count == 0) {
                movers = motion->movers[i];
            } else {
                movers = box_union(movers, motion->movers[i]);
            }
            count++;
        }
    }
    if (vector_distance(box_centre(movers), box_centre(occlusion->box)) >
        STEP_SHARE * box_side(movers)) {
        *occlusion = (struct occlusion){movers, time};
    }
    return count > 0 && !has_lasted(occlusion->moved, time, STOP_SECONDS);
}
