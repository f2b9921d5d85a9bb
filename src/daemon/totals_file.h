// The contents of the file `totals`. It is overwritten in place, so each record checks itself and
// lies within one sector: a write that is cut short leaves every record either old or new.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MAX_TOTALS = 1024, JOURNAL_LENGTH = 48, TOTALS_RECORD_BYTES = 64 };
enum { TOTALS_FILE_BYTES = (MAX_TOTALS + JOURNAL_LENGTH) * TOTALS_RECORD_BYTES };

struct __attribute__((packed)) totals_record {
    uint64_t key; // the hash of a value's path, or 0 in an empty record
    double value;
    // The rest is 0 in a total, and as in struct event in the journal.
    uint64_t run;
    double time, reading;
    uint32_t seq;
};

struct totals_contents {
    struct totals_record totals[MAX_TOTALS];
    struct totals_record journal[JOURNAL_LENGTH]; // the latest events, oldest first
    int total_count, journal_count;
};

// Returns the size.
size_t totals_encode(const struct totals_contents *contents, uint8_t bytes[TOTALS_FILE_BYTES]);
// As store_read() wants, for a struct totals_contents. That gets what is whole in a damaged file.
const char *totals_decode(void *context, const uint8_t *bytes, size_t size);
