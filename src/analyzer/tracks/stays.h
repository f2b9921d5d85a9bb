// How long each mover has been in each zone. It is a plain state machine that reads no clock.
#pragma once

#include "analyzer/tracks/box.h"

enum { MAX_STAYS = 256 };

// A mover, or one that has gone dormant.
struct visitor {
    uint32_t id;
    struct vector place; // its centre, in 0..1
    float side;          // as a share of the picture
    double seen;         // when it last was
};

struct stay {
    int zone;
    struct visitor visitor; // as it was last seen in the zone
    double since;
    bool present; // its visitor is in the zone in this frame, seen or not
    bool left;    // its visitor has been seen outside since it was last in the zone
    bool lost;    // its visitor is nowhere, and was last in the zone
};

struct stays {
    struct stay items[MAX_STAYS];
    int count;
};

// For each zone in each frame, with all the visitors that there are. Returns the longest present
// stay in it, in seconds.
double stays_follow(struct stays *stays, int zone, const struct zone_shape *shape,
                    const struct visitor *visitors, int visitor_count);
// After that, takes out a stay that has ended. False if there is none.
bool stays_take_ended(struct stays *stays, double time, struct stay *ended);
// Forgets the stays of all other visitors.
void stays_keep_only(struct stays *stays, const struct visitor *visitors, int visitor_count);

static inline double stay_seconds(const struct stay *stay)
{
    return stay->visitor.seen - stay->since;
}
