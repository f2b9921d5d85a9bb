// Whether something is on its way through a zone.
#pragma once

#include "model/motion.h"

// It starts zeroed.
struct passers {
    struct box box; // around the movers in the zone, when they last moved
    double moved;
};

// A mover that has stopped, as a parked car has, no longer counts. `motion` may be NULL.
bool passers_cross(struct passers *passers, const struct polygon *zone, const struct motion *motion,
                   double time);
