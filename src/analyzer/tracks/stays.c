#include "analyzer/tracks/stays.h"

// Seconds for which someone may step out of a zone, or be lost in it, and their stay go on.
static const double STEPPING_OUT_SECONDS = 1;
static const double LOST_SECONDS = 3;
// Seconds. Whoever is in a zone for less has only passed its corner.
static const double SHORTEST_STAY = 1;
// A new mover within so many sides of where one was lost is that one.
static const float FINDING_REACH = 1;

static struct stay *find_own(struct stays *stays, int zone, uint32_t id)
{
    for (struct stay *stay = stays->items; stay < stays->items + stays->count; stay++) {
        if (stay->zone == zone && stay->visitor.id == id) {
            return stay;
        }
    }
    return NULL;
}

static struct stay *find_lost(struct stays *stays, int zone, const struct visitor *visitor)
{
    for (struct stay *stay = stays->items; stay < stays->items + stays->count; stay++) {
        const float reach = FINDING_REACH * MAX(stay->visitor.side, visitor->side);
        if (stay->zone == zone && stay->lost &&
            vector_distance(stay->visitor.place, visitor->place) <= reach) {
            return stay;
        }
    }
    return NULL;
}

static void note_presence(struct stays *stays, int zone, const struct visitor *visitor)
{
    struct stay *stay = find_own(stays, zone, visitor->id);
    if (!stay) {
        stay = find_lost(stays, zone, visitor);
    }
    if (!stay && stays->count < MAX_STAYS) {
        stay = &stays->items[stays->count++];
        *stay = (struct stay){.zone = zone, .since = visitor->seen};
    }
    if (stay) {
        stay->visitor = *visitor;
        stay->present = true;
        stay->left = false;
        stay->lost = false;
    }
}

static bool is_among(const struct visitor *visitors, int count, uint32_t id)
{
    for (int i = 0; i < count; i++) {
        if (visitors[i].id == id) {
            return true;
        }
    }
    return false;
}

double stays_follow(struct stays *stays, int zone, const struct zone_shape *shape,
                    const struct visitor *visitors, int visitor_count)
{
    for (struct stay *stay = stays->items; stay < stays->items + stays->count; stay++) {
        if (stay->zone == zone) {
            stay->present = false;
            stay->lost = !stay->left && !is_among(visitors, visitor_count, stay->visitor.id);
            stay->left = !stay->lost;
        }
    }
    for (const struct visitor *visitor = visitors; visitor < visitors + visitor_count; visitor++) {
        if (zone_contains(shape, visitor->place.x, visitor->place.y)) {
            note_presence(stays, zone, visitor);
        }
    }
    double longest = 0;
    for (const struct stay *stay = stays->items; stay < stays->items + stays->count; stay++) {
        if (stay->zone == zone && stay->present) {
            longest = MAX(longest, stay_seconds(stay));
        }
    }
    return longest;
}

bool stays_take_ended(struct stays *stays, double time, struct stay *ended)
{
    for (int i = stays->count - 1; i >= 0; i--) {
        const struct stay *stay = &stays->items[i];
        const double timeout = stay->lost ? LOST_SECONDS : STEPPING_OUT_SECONDS;
        if (stay->present || time - stay->visitor.seen < timeout) {
            continue;
        }
        *ended = *stay;
        stays->items[i] = stays->items[--stays->count];
        if (stay_seconds(ended) >= SHORTEST_STAY) {
            return true;
        }
    }
    return false;
}

void stays_keep_only(struct stays *stays, const struct visitor *visitors, int visitor_count)
{
    for (int i = stays->count - 1; i >= 0; i--) {
        if (!is_among(visitors, visitor_count, stays->items[i].visitor.id)) {
            stays->items[i] = stays->items[--stays->count];
        }
    }
}
