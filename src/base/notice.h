// What the user should hear of even if nobody reads the log, such as stored data that was lost.
// The page and `camstat status` show the latest notices for as long as the daemon runs.
// Any thread may call these functions.
#pragma once

#include "base/json.h"
#include "base/util.h"

#define NOTICE_MAX_COUNT 8    // a further one pushes out the oldest
#define NOTICE_TEXT_BYTES 512 // longer text is cut

// Adds a notice and logs it as a warning, with no allocation. If the list has the same text
// already, only its time and count change. Whoever can see the page can read a notice.
void notice_add(const char *format, ...) PRINTF_LIKE(1);

// Returns a new array, oldest first, of objects with `text`, `time` (the Unix time at which it was
// last added) and `count`.
json_t *notice_list(void);
