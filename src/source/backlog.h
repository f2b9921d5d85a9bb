// Whether live frames may wait their turn, or must give way to newer ones. They may wait while the
// frame loop has lately caught up: then they came in a burst, and the loop is not just too slow.
#pragma once

#include <stdbool.h>

// Seconds for which the frame loop may go without catching up. No frame gets much older than this.
static const double LONGEST_BACKLOG = 1;

// A zeroed one allows nothing until the loop has first caught up.
struct backlog {
    bool cleared;         // the loop has found no frame waiting, and none has come since
    double allowed_until; // monotonic
};

static inline void backlog_clear(struct backlog *backlog)
{
    backlog->cleared = true;
}

// Call it when a frame has come.
static inline bool backlog_may_grow(struct backlog *backlog, double now)
{
    if (backlog->cleared) {
        backlog->cleared = false;
        backlog->allowed_until = now + LONGEST_BACKLOG;
    }
    return now < backlog->allowed_until;
}
