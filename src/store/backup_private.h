// What backup_write.c and backup_read.c share.
#pragma once

#include "store/backup.h"
#include "store/database_file.h"
#include "store/database_tables.h"

enum {
    BACKUP_APPLICATION_ID = 0x63737442, // "cstB"
    BACKUP_PART_BYTES = 64 * KIB,       // a file is stored in parts of this size
    BACKUP_MAX_DEPTH = 8,               // of folders
};

#define BACKUP_FILES_TABLE "CREATE TABLE files (name TEXT, part INTEGER, data BLOB)"
#define BACKUP_CHECKSUM_TABLE "CREATE TABLE checksum (hash INTEGER)"

// Whether a backup carries a file or a folder with this path, below the camera's folder.
bool backup_carries(const char *name);
// Of the camera's tables and the files.
int64_t backup_checksum(struct database *database);
// Leaves nothing in a copy of the database that concerns a broker, or this machine's clock.
void backup_detach(struct database *copy);
