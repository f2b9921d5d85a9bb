// Splits the stored text of an event: the members of a flat JSON object, from a comma to the
// closing brace. jansson would take ten times as long over a month of events.
#pragma once

#include "model/event.h"

#include <stddef.h>

enum { MEMBERS_MAX_BYTES = 4 * KIB, MEMBERS_MAX_COUNT = 64 };

struct event_member {
    const char *key;
    const char *value; // as it is written, but for the quotes; NULL for null
    bool is_text;      // else it is a number
};

// Its members point into its own copy of the text.
struct event_members {
    int count;
    struct event_member items[MEMBERS_MAX_COUNT];
    char text[MEMBERS_MAX_BYTES];
};

// It stops at the first member that no event could have had. No name needs an escape.
void members_split(struct event_members *members, const char *text, size_t size);
// Whether an event is about a path, such as "lines.door.in" or "lines.*.kinds.car".
bool members_match(const struct event_members *members, const char *path);
