#include "ledger/outbox/file.h"

#include "base/hash.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { VERSION = 2 };

// Every version starts with the magic and its number.
struct __attribute__((packed)) stored_header {
    char magic[8];
    uint32_t version;
    uint64_t limit, undelivered, checksum;
};

struct __attribute__((packed)) stored_record {
    uint8_t marker[3];
    uint8_t kind;
    uint32_t size;
    uint64_t serial, checksum;
};

_Static_assert(sizeof(struct stored_header) == OUTBOX_HEADER_BYTES, "the format is fixed");
_Static_assert(sizeof(struct stored_record) == OUTBOX_RECORD_BYTES, "the format is fixed");

static const char magic[8] = {'C', 'S', 'O', 'U', 'T', 'B', 'O', 'X'};
// The marker's first byte never occurs in UTF-8, so no message's text can be mistaken for a record.
static const uint8_t marker[3] = {0xff, 'C', 'R'};

static uint64_t header_checksum(const struct stored_header *stored)
{
    return htole64(hash_bytes(HASH_START, stored, offsetof(struct stored_header, checksum)));
}

static uint64_t record_checksum(const struct stored_record *stored, const char *payload)
{
    const uint64_t head = hash_bytes(HASH_START, stored, offsetof(struct stored_record, checksum));
    return htole64(hash_bytes(head, payload, le32toh(stored->size)));
}

bool outbox_file_read_header(int fd, struct outbox_header *header)
{
    struct stored_header stored = {0};
    *header = (struct outbox_header){0};
    if (pread(fd, &stored, sizeof stored, 0) < 0) {
        return false;
    }
    // Tells a later version from damage. Version 0 does not exist, and means that the header was
    // torn after its magic. If the checksum is right with a known version number in place, at most
    // that number is damaged.
    const bool later =
        memcmp(stored.magic, magic, sizeof magic) == 0 && le32toh(stored.version) > VERSION;
    for (uint32_t version = 1; version <= VERSION; version++) {
        stored.version = htole32(version);
        if (stored.checksum == header_checksum(&stored)) {
            *header = (struct outbox_header){le64toh(stored.limit), le64toh(stored.undelivered)};
            return true;
        }
    }
    return !later;
}

static bool has_possible_size(const struct outbox_record *record)
{
    if (record->kind == RECORD_SUMMARY) {
        return record->size >= sizeof(struct message_stamp) && record->size <= OUTBOX_MAX_PAYLOAD;
    }
    return (record->kind == RECORD_OLD_SUMMARY || record->kind == RECORD_OLD_EVENT) &&
           record->size <= OUTBOX_MAX_PAYLOAD;
}

static bool read_record_at(int fd, uint64_t offset, struct outbox_record *record)
{
    struct stored_record stored;
    if (pread(fd, &stored, sizeof stored, offset) != sizeof stored ||
        memcmp(stored.marker, marker, sizeof marker) != 0) {
        return false;
    }
    record->serial = le64toh(stored.serial);
    record->kind = stored.kind;
    record->size = le32toh(stored.size);
    return has_possible_size(record) &&
           pread(fd, record->payload, record->size, offset + sizeof stored) ==
               (ssize_t)record->size &&
           stored.checksum == record_checksum(&stored, record->payload);
}

// Moves to the next byte that could start a record.
static bool skip_damage(int fd, uint64_t *offset)
{
    uint8_t block[4096];
    ssize_t count;
    for (uint64_t at = *offset + 1; (count = pread(fd, block, sizeof block, at)) > 0; at += count) {
        const uint8_t *found = memchr(block, marker[0], count);
        if (found) {
            *offset = at + (found - block);
            return true;
        }
    }
    return false;
}

bool outbox_file_read_record(int fd, uint64_t *offset, struct outbox_record *record)
{
    uint64_t at = *offset;
    errno = 0;
    while (!read_record_at(fd, at, record)) {
        if (errno != 0 || !skip_damage(fd, &at)) {
            return false;
        }
    }
    *offset = at + OUTBOX_RECORD_BYTES + record->size;
    return true;
}

static bool wrote_all(ssize_t written, size_t size)
{
    if (written >= 0 && (size_t)written < size) {
        errno = ENOSPC;
    }
    return written == (ssize_t)size;
}

bool outbox_file_write_header(int fd, const struct outbox_header *header)
{
    struct stored_header stored = {
        .version = htole32(VERSION),
        .limit = htole64(header->limit),
        .undelivered = htole64(header->undelivered),
    };
    memcpy(stored.magic, magic, sizeof magic);
    stored.checksum = header_checksum(&stored);
    return wrote_all(pwrite(fd, &stored, sizeof stored, 0), sizeof stored);
}

bool outbox_file_write_record(int fd, uint64_t offset, const struct outbox_record *record)
{
    struct stored_record stored = {
        .kind = record->kind,
        .size = htole32(record->size),
        .serial = htole64(record->serial),
    };
    memcpy(stored.marker, marker, sizeof marker);
    stored.checksum = record_checksum(&stored, record->payload);
    const struct iovec parts[] = {{&stored, sizeof stored}, {record->payload, record->size}};
    return wrote_all(pwritev(fd, parts, 2, offset), sizeof stored + record->size);
}
