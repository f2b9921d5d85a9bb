#include "model/event.h"

#include <math.h>

struct event event_make(const struct event_type *type)
{
    struct event event = {.type = type, .index = -1, .value = NAN};
    for (int i = 0; i < EVENT_MAX_FIELDS; i++) {
        event.fields[i].number = NAN;
    }
    return event;
}
