// One outbox file: a header, then records. docs/development/stored-formats.md gives the bytes.
#pragma once

#include "ledger/outbox/message.h"

#include <stdbool.h>

enum {
    OUTBOX_HEADER_BYTES = 36,
    OUTBOX_RECORD_BYTES = 24, // before the payload
};

// Stored, so the numbers never change.
enum record_kind {
    RECORD_OLD_SUMMARY = 1, // these two are whole JSON, and only version 1 wrote them
    RECORD_OLD_EVENT = 2,
    RECORD_SUMMARY = 3, // a message's stamp, then its text
};

struct outbox_header {
    uint64_t limit;       // the size of the whole outbox when this file was written
    uint64_t undelivered; // records with a lower serial need not be sent again
};

struct outbox_record {
    uint64_t serial;
    enum record_kind kind;
    uint32_t size;
    char *payload;
};

// False for a file of a later version, or one that cannot be read. A damaged header reads as zeros,
// since each record has its own checksum and can be used without it.
bool outbox_file_read_header(int fd, struct outbox_header *header);
// Finds the first whole record from `*offset` on, and moves the offset past it.
// errno is 0 unless a read failed. `record->payload` must have room for OUTBOX_MAX_PAYLOAD.
bool outbox_file_read_record(int fd, uint64_t *offset, struct outbox_record *record);

// Failures leave their cause in errno.
bool outbox_file_write_header(int fd, const struct outbox_header *header);
bool outbox_file_write_record(int fd, uint64_t offset, const struct outbox_record *record);
