// Deletes what is older than `history.days`, and the oldest of what does not fit in `history.mib`.
// Events that wait for the broker stay, and do not count. Only the store's thread uses it.
#pragma once

#include "ledger/history/batch.h"
#include "ledger/history/settings.h"
#include "store/database.h"

// A zeroed one is ready. Its times are seconds since the boot.
struct retention {
    double check_time;  // when to look at the size again
    double expiry_time; // and when at the ages
    double offset;      // the clock's, at the last look
    int days;           // the setting, at the last look
};

// Deletes a little, if that is due. Returns whether there is more to delete.
bool retention_run(struct retention *retention, struct database *database,
                   const struct history_settings *settings, const struct history_clock *clock);
