#include "ledger/history/cells.h"

#include <math.h>
#include <string.h>

// Most cells of a row have the same time, and many a sum of zero, so both may be left out.
enum { HAS_MILLISECONDS = 1 << 0, HAS_SUM = 1 << 1 };

struct cell_reader cells_read(const void *bytes, size_t size)
{
    return (struct cell_reader){.next = bytes, .end = (const uint8_t *)bytes + size};
}

static bool take(struct cell_reader *reader, void *value, size_t size)
{
    if ((size_t)(reader->end - reader->next) < size) {
        return false;
    }
    memcpy(value, reader->next, size);
    reader->next += size;
    return true;
}

bool cells_next(struct cell_reader *reader, struct history_cell *cell)
{
    uint16_t series;
    uint8_t flags;
    double sum = 0;
    if (!take(reader, &series, sizeof series) || !take(reader, &flags, sizeof flags)) {
        return false;
    }
    if (flags & HAS_MILLISECONDS &&
        !take(reader, &reader->milliseconds, sizeof reader->milliseconds)) {
        return false;
    }
    if (flags & HAS_SUM && !take(reader, &sum, sizeof sum)) {
        return false;
    }
    *cell = (struct history_cell){series, reader->milliseconds, sum};
    return series > 0 && isfinite(sum);
}

// Returns where the next value goes.
static uint8_t *put(uint8_t *place, const void *value, size_t size)
{
    memcpy(place, value, size);
    return place + size;
}

size_t cells_write(const struct history_cell *cells, int count, uint8_t *bytes)
{
    uint8_t *next = bytes;
    uint32_t milliseconds = 0;
    for (const struct history_cell *cell = cells; cell < cells + count; cell++) {
        const uint16_t series = (uint16_t)cell->series;
        uint8_t flags = 0;
        if (cell->milliseconds != milliseconds) {
            flags |= HAS_MILLISECONDS;
        }
        if (cell->sum != 0) {
            flags |= HAS_SUM;
        }
        milliseconds = cell->milliseconds;

        next = put(next, &series, sizeof series);
        next = put(next, &flags, sizeof flags);
        if (flags & HAS_MILLISECONDS) {
            next = put(next, &milliseconds, sizeof milliseconds);
        }
        if (flags & HAS_SUM) {
            next = put(next, &cell->sum, sizeof cell->sum);
        }
    }
    return (size_t)(next - bytes);
}

int64_t span_start(double time, int span_seconds)
{
    return (int64_t)floor(time / span_seconds) * span_seconds;
}
