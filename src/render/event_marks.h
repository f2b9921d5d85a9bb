// Chooses, from all that could be marked in a frame, only what has raised one event.
#pragma once

#include "render/moment.h"

enum { EVENT_CAPTION_BYTES = 144 };

// What an event is about. Unlike the event, it points to nothing.
struct event_focus {
    int value;                         // an index into the schema's values, or -1
    int zone;                          // an index into its zones, or -1
    uint64_t track;                    // the mover's number, or 0
    char caption[EVENT_CAPTION_BYTES]; // "left_open", "door in" or "gate open"
};

struct event_focus event_focus_find(const struct schema *schema, const struct event *event);
// `involved` is room to work in, with an entry for each value of the schema.
void event_marks_choose(const struct event_focus *focus, const struct moment *moment,
                        bool *involved, struct marks *chosen);
