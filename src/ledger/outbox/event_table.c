#include "ledger/outbox/event_table.h"

#include <string.h>

enum {
    ROW_BYTES = 48,     // about what a row takes besides its text
    DROPPED_SHARE = 16, // one in this many waiting events is dropped at a time
};

#define CURSOR_NAME "'delivered events'"

struct event_count {
    uint64_t count, bytes, end;
};

// Of the events for the broker whose ids are from `first` to before `end`.
static bool count_range(struct database *database, uint64_t first, uint64_t end,
                        struct event_count *result)
{
    *result = (struct event_count){0};
    if (database_run(database,
                     "SELECT count(*), sum(length(members) + ?), max(id) + 1 FROM events "
                     "WHERE id >= ? AND id < ? AND for_broker",
                     "iii", (int64_t)ROW_BYTES, (int64_t)first, (int64_t)end)) {
        result->count = (uint64_t)database_integer(database, 0);
        result->bytes = (uint64_t)database_integer(database, 1);
        result->end = (uint64_t)database_integer(database, 2);
    }
    return database_end(database);
}

static uint64_t read_number(struct database *database, const char *sql)
{
    if (!database_run(database, sql, "")) {
        return 0;
    }
    const int64_t number = database_integer(database, 0);
    return (uint64_t)CLAMP(number, 0, INT64_MAX / 2);
}

bool event_table_open(struct event_table *table, struct database *database)
{
    const uint64_t saved =
        read_number(database, "SELECT value FROM records WHERE name = " CURSOR_NAME);
    const uint64_t next_id =
        read_number(database, "SELECT max(next) FROM (SELECT max(id) + 1 AS next FROM events "
                              "UNION SELECT value FROM records WHERE name = 'next event')");
    const uint64_t cursor = MAX(table->cursor, saved);
    struct event_count waiting;
    if (!count_range(database, cursor, next_id, &waiting)) {
        return false;
    }
    table->cursor = cursor;
    table->saved_cursor = saved;
    table->end = waiting.end;
    table->depth = waiting.count;
    table->bytes = waiting.bytes;
    table->next_id = MAX(MAX(table->next_id, next_id), MAX(cursor, 1));
    return true;
}

void event_table_insert(struct database *database, uint64_t id,
                        const struct outbox_message *message, bool for_broker)
{
    const struct message_stamp *stamp = &message->stamp;
    database_run(database, "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "iiiiffti",
                 (int64_t)id, (int64_t)stamp->run, (int64_t)stamp->seq, (int64_t)stamp->boot,
                 stamp->since_boot, stamp->time, message->text, (int)message->length,
                 (int64_t)for_broker);
}

void event_table_count_new(struct event_table *table, struct database *database, uint64_t end_id)
{
    struct event_count added;
    count_range(database, table->next_id, end_id, &added);
    table->next_id = end_id;
    table->end = MAX(table->end, added.end);
    table->depth += added.count;
    table->bytes += added.bytes;
}

bool event_table_read(struct database *database, uint64_t *id, struct outbox_message *message)
{
    const bool found =
        database_run(database,
                     "SELECT id, run, seq, boot, since_boot, time, members FROM events "
                     "WHERE id >= ? AND for_broker ORDER BY id LIMIT 1",
                     "i", (int64_t)*id);
    if (found) {
        size_t length;
        const void *text = database_bytes(database, 6, &length);
        *id = (uint64_t)database_integer(database, 0);
        message->kind = OUTBOX_EVENT;
        message->length = (uint32_t)MIN(length, OUTBOX_MAX_PAYLOAD);
        message->stamp = (struct message_stamp){
            .run = (uint64_t)database_integer(database, 1),
            .seq = (uint64_t)database_integer(database, 2),
            .boot = (uint64_t)database_integer(database, 3),
            .since_boot = database_real(database, 4),
            .time = database_real(database, 5),
        };
        memcpy(message->text, text, message->length);
    }
    return database_end(database) && found;
}

void event_table_release(struct event_table *table, struct database *database, uint64_t id)
{
    struct event_count delivered;
    if (id <= table->cursor || !count_range(database, table->cursor, id, &delivered)) {
        return;
    }
    table->cursor = id;
    table->depth -= MIN(delivered.count, table->depth);
    table->bytes -= MIN(delivered.bytes, table->bytes);
}

uint64_t event_table_drop_oldest(struct event_table *table, struct database *database)
{
    const uint64_t before = table->depth;
    uint64_t id = table->cursor;
    if (database_run(database,
                     "SELECT id + 1 FROM events WHERE id >= ? AND for_broker "
                     "ORDER BY id LIMIT 1 OFFSET ?",
                     "ii", (int64_t)table->cursor, (int64_t)(before / DROPPED_SHARE))) {
        id = (uint64_t)database_integer(database, 0);
    }
    database_end(database);
    event_table_release(table, database, id);
    return before - table->depth;
}

// If the cursor cannot be stored, the only harm is that some events are sent again after a restart.
void event_table_mark(struct event_table *table, struct database *database)
{
    if (table->cursor == table->saved_cursor) {
        return;
    }
    database_begin(database);
    // REPLACE would also write a page of the table's index.
    database_run(database,
                 "INSERT INTO records VALUES (" CURSOR_NAME ", ?1) "
                 "ON CONFLICT (name) DO UPDATE SET value = ?1",
                 "i", (int64_t)table->cursor);
    if (database_end(database)) {
        table->saved_cursor = table->cursor;
    }
}
