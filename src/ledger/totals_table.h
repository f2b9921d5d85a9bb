// Totals on the disk: their rows in the database, and the clock of those that are running in the
// file `watched`, which is overwritten in place. Only the store's thread makes these calls.
#pragma once

#include "ledger/totals.h"
#include "store/database.h"

struct watched_clock {
    uint64_t run;
    double seconds;
};

// Any thread may call this one. It returns false only if the file may be readable later. One that
// is absent or damaged leaves the clock as it is.
bool totals_table_read_clock(const char *folder, struct watched_clock *clock);
// Reads every row. Those that were left running get the seconds that their run went on to watch.
bool totals_table_read(struct database *database, const char *folder, struct total_rows *rows);
// Within a transaction of the caller's. The history dates the seconds that running totals gain from
// the Unix `time` on, which is NAN if it is off.
void totals_table_write(struct database *database, uint64_t run, const struct total_rows *rows,
                        double time);
// Once that has been committed. Failure leaves its cause in errno.
bool totals_table_write_clock(const char *folder, uint64_t run, double watched);
