// When to open a lost source again. This is a plain state machine that reads no clock.
#pragma once

#include <stdbool.h>

enum retry_pace {
    RETRY_DEVICE,     // looking for a camera's node costs next to nothing
    RETRY_CONNECTION, // starting a command, or connecting to a camera, may cost a lot
    RETRY_LOGIN,      // a camera locks out those who keep giving it a wrong password
};

// A zeroed one has not failed yet.
struct retry {
    enum retry_pace pace;
    double delay; // seconds from the last opening to the next
    double at;    // when that is
};

// Schedules the next try, after a source that was opened at `opened_at` has failed. The delay grows
// with each failure of the same pace, and is reset once the source has `delivered` a frame.
void retry_put_off(struct retry *retry, enum retry_pace pace, double opened_at, bool delivered);
