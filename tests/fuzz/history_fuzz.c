// What the history reads: a date from a user, and an event and a row of cells from a backup.
#include "history/local_time.h"
#include "history/members.h"
#include "ledger/history/cells.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Whatever time is read is written so that it reads the same again.
static void try_date(const char *text)
{
    const int64_t now = 1798891200;
    struct time_span span, again;
    struct error error;
    if (local_time_parse(text, now, &span, &error)) {
        assert(span.start <= span.end);
        const char *written = local_time_format(&(struct time_formatter){0}, span.start);
        assert(!local_time_parse(written, now, &again, &error) || again.start == span.start);
    }
}

static void try_members(const char *text, size_t size)
{
    static struct event_members members;
    members_split(&members, text, size);
    for (int i = 0; i < members.count; i++) {
        const struct event_member *member = &members.items[i];
        assert(!strpbrk(member->key, "\"\\\n"));
        assert(!member->value || !strpbrk(member->value, "\"\\\n"));
    }
    members_match(&members, "lines.door.in");
}

static void try_cells(const uint8_t *data, size_t size)
{
    struct cell_reader reader = cells_read(data, size);
    for (struct history_cell cell, again; cells_next(&reader, &cell);) {
        uint8_t bytes[CELL_MAX_BYTES];
        struct cell_reader second = cells_read(bytes, cells_write(&cell, 1, bytes));
        const bool read = cells_next(&second, &again);
        assert(read && again.series == cell.series && again.milliseconds == cell.milliseconds &&
               again.sum == cell.sum);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    try_date(text);
    free(text);
    try_members((const char *)data, size);
    try_cells(data, size);
    return 0;
}
