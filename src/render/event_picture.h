// Draws a moment as a JPEG: the scene in colour, with only what has raised an event marked.
// One thread at a time may use a painter.
#pragma once

#include "render/event_marks.h"
#include "render/jpeg_writer.h"

enum picture_purpose {
    PICTURE_FOR_HISTORY,  // small enough to keep thousands
    PICTURE_FOR_ALERT,    // for a phone's screen
    PICTURE_FOR_SNAPSHOT, // of no event: it has every zone and mark, and the states that are on
};

// The most that each may take. A card writes a picture twice, first to the database's log, so that
// of the history decides how much a day with many events wears it.
enum {
    HISTORY_PICTURE_BYTES = 7 * KIB,
    ALERT_PICTURE_BYTES = 200 * KIB,
    SNAPSHOT_PICTURE_BYTES = 1000 * KIB,
};

struct event_painter {
    struct canvas canvas;
    struct marks *chosen;
    bool *involved;
    struct jpeg_writer writer; // has the last picture
};

// For frames of this size. False if memory is short. Close it whatever the result.
bool event_painter_open(struct event_painter *painter, const struct schema *schema, int width,
                        int height, struct arena *arena);
// Safe on a zeroed painter.
void event_painter_close(struct event_painter *painter);
// A snapshot ignores the focus.
bool event_painter_paint(struct event_painter *painter, const struct moment *moment,
                         enum picture_purpose purpose, const struct event_focus *focus,
                         struct error *error);
