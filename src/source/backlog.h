// Decides whether live frames may queue up, or must be dropped in favour of the newest. They may
// queue if the frame loop has recently caught up, because a backlog then means that frames came in
// a burst, and not that the loop is too slow.
#pragma once

#include <stdbool.h>

// Seconds for which the frame loop may go without catching up. No frame gets much older than this.
static const double LONGEST_BACKLOG = 1;

// A zeroed backlog allows no queueing until the loop has caught up for the first time.
struct backlog {
    bool cleared;         // the loop has found no frame waiting, and none has come since
    double allowed_until; // monotonic
};

static inline void backlog_clear(struct backlog *backlog)
{
    backlog->cleared = true;
}

// Call it for each frame that arrives. Returns whether older frames may stay queued.
static inline bool backlog_may_grow(struct backlog *backlog, double now)
{
    if (backlog->cleared) {
        backlog->cleared = false;
        backlog->allowed_until = now + LONGEST_BACKLOG;
    }
    return now < backlog->allowed_until;
}
