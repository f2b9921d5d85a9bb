// One outbox file: a header, then records. docs/development/stored-formats.md gives the bytes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    OUTBOX_HEADER_BYTES = 36,
    OUTBOX_RECORD_BYTES = 24, // before the payload
    OUTBOX_MAX_PAYLOAD = 256 * 1024,
    OUTBOX_SLACK = 32, // after a payload in memory, for a longer time
};

// Stored, so the numbers never change.
enum outbox_kind { OUTBOX_SUMMARY = 1, OUTBOX_EVENT = 2 };

struct outbox_header {
    uint64_t limit;       // the size of the whole outbox when this file was written
    uint64_t undelivered; // records with a lower serial need not be sent again
};

struct outbox_record {
    uint64_t serial;
    enum outbox_kind kind;
    uint32_t size;
    char *payload;
};

// False for a file of another version, or one that cannot be read. A damaged header reads as
// zeros, since each record can be trusted without it.
bool outbox_file_read_header(int fd, struct outbox_header *header);
// Finds the first whole record from `*offset` on, and moves the offset past it.
// errno is 0 unless a read failed. `record->payload` must have room for OUTBOX_MAX_PAYLOAD.
bool outbox_file_read_record(int fd, uint64_t *offset, struct outbox_record *record);

// Failures leave their cause in errno.
bool outbox_file_write_header(int fd, const struct outbox_header *header);
bool outbox_file_write_record(int fd, uint64_t offset, const struct outbox_record *record);
