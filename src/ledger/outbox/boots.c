#include "ledger/outbox/boots.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"

#include <math.h>
#include <string.h>

// Seconds. A change of the offset by this much means that the clock was set. A smaller one is only
// noise.
static const double LEAST_STEP = 1;

void boots_init(struct boots *boots)
{
    char id[64] = "";
    file_read("/proc/sys/kernel/random/boot_id", id, sizeof id);
    *boots = (struct boots){.present = hash_bytes(HASH_START, id, sizeof id)};
}

struct message_stamp boots_stamp(const struct boots *boots, uint64_t run, uint64_t seq)
{
    return (struct message_stamp){
        .run = run,
        .seq = seq,
        .boot = boots->present,
        .since_boot = clock_since_boot(),
        .time = clock_unix(),
    };
}

static double present_offset(void)
{
    return clock_unix() - clock_since_boot();
}

// Returns the count if there is no such boot.
static int index_of(const struct boots *boots, uint64_t id)
{
    int index = 0;
    while (index < boots->count && boots->items[index].id != id) {
        index++;
    }
    return index;
}

double boots_date(const struct boots *boots, const struct message_stamp *stamp)
{
    const int index = index_of(boots, stamp->boot);
    double time = stamp->time;
    if (stamp->boot == boots->present) {
        time = stamp->since_boot + present_offset();
    } else if (index < boots->count) {
        time = stamp->since_boot + boots->items[index].clock_offset;
    }
    return fabs(time - stamp->time) >= LEAST_STEP ? time : stamp->time;
}

void boots_note(struct boots *boots, uint64_t id, double clock_offset)
{
    int index = index_of(boots, id);
    if (index < boots->count &&
        fabs(boots->items[index].clock_offset - clock_offset) < LEAST_STEP) {
        return;
    }
    if (index == BOOTS_KEPT) {
        index--;
        memmove(boots->items, boots->items + 1, index * sizeof boots->items[0]);
    }
    boots->items[index] = (struct boot){id, clock_offset, .unsaved = true};
    boots->count = MAX(boots->count, index + 1);
}

void boots_note_present(struct boots *boots)
{
    boots_note(boots, boots->present, present_offset());
}

void boots_load(struct boots *boots, struct database *database)
{
    const struct boots known = *boots;
    boots->count = 0;
    for (bool found =
             database_run(database, "SELECT boot, clock_offset FROM boots ORDER BY id", "");
         found; found = database_next(database)) {
        boots_note(boots, (uint64_t)database_integer(database, 0), database_real(database, 1));
        boots->items[boots->count - 1].unsaved = false;
    }
    database_end(database);
    for (int i = 0; i < known.count; i++) {
        boots_note(boots, known.items[i].id, known.items[i].clock_offset);
    }
}

void boots_save(struct boots *boots, struct database *database)
{
    for (struct boot *boot = boots->items; boot < boots->items + boots->count; boot++) {
        if (!boot->unsaved) {
            continue;
        }
        database_begin(database);
        database_run(database, "REPLACE INTO boots (boot, clock_offset) VALUES (?, ?)", "if",
                     (int64_t)boot->id, boot->clock_offset);
        database_run(database, "DELETE FROM boots WHERE id <= last_insert_rowid() - ?", "i",
                     (int64_t)BOOTS_KEPT);
        boot->unsaved = !database_end(database);
    }
}
