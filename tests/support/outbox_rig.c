#include "support/outbox_rig.h"

#include "store/database_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void ignore_wake(void *context)
{
    (void)context;
}

void outbox_rig_close(struct outbox_rig *rig)
{
    outbox_close(rig->outbox);
    database_close(&rig->database);
    memset(rig, 0, sizeof *rig);
}

void outbox_rig_start(struct outbox_rig *rig, const char *folder, uint64_t limit)
{
    outbox_close(rig->outbox);
    rig->telemetry.outbox_dropped = 0;
    rig->disk = (struct store_disk){.folder = folder ? folder : "", .claim = folder != NULL};
    if (folder && !rig->database.connection) {
        if (database_open(&rig->database, folder, true) == DATABASE_ABSENT) {
            database_rebuild(&rig->database, folder);
            database_open(&rig->database, folder, true);
        }
    }
    if (folder) {
        rig->disk.database = &rig->database;
        rig->disk.database_openings = 1;
    }
    rig->outbox = outbox_open(limit, &rig->telemetry, ignore_wake, NULL);
    if (!rig->outbox) {
        abort();
    }
    outbox_configure(rig->outbox, limit, true);
    outbox_rig_turn(rig, 0, false);
}

double outbox_rig_turn(struct outbox_rig *rig, double now, bool closing)
{
    struct database *database = outbox_disk_begin(rig->outbox, &rig->disk) ? &rig->database : NULL;
    const uint64_t end = outbox_disk_unwritten_events(rig->outbox);
    if (end > 0 && database) {
        database_begin(database);
        outbox_disk_write_events(rig->outbox, database, end);
    }
    if (end > 0) {
        outbox_disk_end_write(rig->outbox, database, database && database_end(database));
    }
    return outbox_disk_finish(rig->outbox, &rig->disk, now, closing);
}

void outbox_rig_add(struct outbox_rig *rig, enum outbox_kind kind, const char *text)
{
    struct outbox_message *message = malloc(sizeof *message + strlen(text));
    if (!message) {
        abort();
    }
    *message = (struct outbox_message){kind, (uint32_t)strlen(text), .stamp.time = NAN};
    memcpy(message->text, text, message->length);
    outbox_add(rig->outbox, message);
    free(message);
}
