// Whether something that is on its way through a zone hides it for the moment.
#pragma once

#include "model/motion.h"

// It starts zeroed.
struct occlusion {
    struct box box; // around the movers in the zone, when they last moved
    double moved;
};

// A mover that has stopped, as a parked car has, no longer counts. `motion` may be NULL.
bool occlusion_update(struct occlusion *occlusion, const struct polygon *zone,
                      const struct motion *motion, double time);
