// The part of the outbox that is on disk: a queue of records in a few append-only files, each named
// after its first serial. Serials have no gaps, so the records lost to damage can be counted. Only
// the store's thread uses it.
#pragma once

#include "ledger/outbox/file.h"
#include "store/store.h"

// A full spool has SPOOL_PARTS files, and drops one at a time. After a change of the limit it may
// have more.
enum { SPOOL_PARTS = 16, SPOOL_MAX_FILES = 128 };

struct spool_file {
    uint64_t name;
    uint64_t first, end; // its undelivered serials
    uint64_t bytes;
    uint64_t limit;
};

struct spool_handle {
    int fd; // or -1
    uint64_t name;
};

struct spool {
    const struct store_disk *disk;
    const char *prefix; // of its files' names
    unsigned claim;     // the disk's claim when the newest file was started or found
    uint64_t limit;
    struct spool_file files[SPOOL_MAX_FILES]; // oldest first, and none is empty
    int file_count;
    uint64_t next; // the serial of the next record written

    struct spool_handle reader, writer;
    uint64_t read_serial, read_offset; // no record from this serial on lies before this offset
    bool unsynced, unmarked;

    uint64_t overflowed, damaged; // records lost; the owner may reset them
};

// Finds the files that earlier runs left on `disk`, which must outlive the spool. Those files keep
// the size limit that they were written under, even if `limit` is lower. `scratch` has room for
// OUTBOX_MAX_PAYLOAD.
void spool_open(struct spool *spool, const struct store_disk *disk, const char *prefix,
                uint64_t limit, char *scratch);
void spool_close(struct spool *spool);

// Gives the record its serial, and drops the oldest file if the disk is nearly full. Failure sets
// errno.
bool spool_append(struct spool *spool, struct outbox_record *record);
// Reads the oldest record with a serial of at least `serial`. Damaged records are skipped only once
// everything before them has been released, and until then it returns false. It also returns false
// after a read error, which sets errno.
bool spool_read(struct spool *spool, uint64_t serial, struct outbox_record *record);
// Forgets the records up to and including `serial`.
void spool_release(struct spool *spool, uint64_t serial);
// Saves the delivery position, for the next run.
void spool_mark(struct spool *spool);
// Makes what was appended safe from a power cut.
void spool_sync(struct spool *spool);

void spool_drop_oldest(struct spool *spool);

uint64_t spool_depth(const struct spool *spool);
uint64_t spool_bytes(const struct spool *spool);
// The limit, or a larger one that some file was written under.
uint64_t spool_room(const struct spool *spool);
