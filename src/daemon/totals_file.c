#include "daemon/totals_file.h"

#include "base/envelope.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

_Static_assert(ENVELOPE_BYTES + sizeof(struct totals_record) == TOTALS_RECORD_BYTES,
               "records are stored as they are");

static const struct envelope ENVELOPE = {"camstatT", 1};

size_t totals_encode(const struct totals_contents *contents, uint8_t bytes[TOTALS_FILE_BYTES])
{
    static const struct totals_record empty;
    size_t size = 0;
    for (int i = -contents->total_count; i < JOURNAL_LENGTH; i++) {
        const struct totals_record *record = i < 0 ? &contents->totals[contents->total_count + i]
                                             : i < contents->journal_count ? &contents->journal[i]
                                                                           : &empty;
        memcpy(bytes + size + ENVELOPE_HEAD, record, sizeof *record);
        size += envelope_seal(&ENVELOPE, bytes + size, sizeof *record);
    }
    return size;
}

const char *totals_decode(void *context, const uint8_t *bytes, size_t size)
{
    struct totals_contents *contents = context;
    const size_t count = size / TOTALS_RECORD_BYTES;
    const char *damage = NULL;
    contents->total_count = contents->journal_count = 0;
    for (size_t i = 0; i < count; i++, bytes += TOTALS_RECORD_BYTES) {
        const char *fault = envelope_check(&ENVELOPE, bytes, TOTALS_RECORD_BYTES);
        struct totals_record record;
        memcpy(&record, bytes + ENVELOPE_HEAD, sizeof record);
        damage = fault ? fault : damage;
        if (fault || record.key == 0) {
            continue;
        }
        if (record.time != 0 && contents->journal_count < JOURNAL_LENGTH) {
            contents->journal[contents->journal_count++] = record;
        } else if (record.time == 0 && contents->total_count < MAX_TOTALS && record.value >= 0 &&
                   isfinite(record.value)) {
            contents->totals[contents->total_count++] = record;
        }
    }
    const bool whole =
        size == (size_t)(contents->total_count + JOURNAL_LENGTH) * TOTALS_RECORD_BYTES;
    return damage ? damage : whole ? NULL : "it is damaged";
}
