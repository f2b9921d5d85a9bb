// The tables of a camera's database. These calls note a failure as database_run() does.
#pragma once

#include "base/text.h"
#include "store/database.h"

void database_create_tables(struct database *database);
// Whether it has a table that was made by just this statement.
bool database_has_table(struct database *database, const char *statement);
bool database_has_all_tables(struct database *database);

// Copies all that is of use on another machine, into empty tables.
void database_copy_tables(struct database *from, struct database *to);
// Copies what can be read of a damaged one, and lists in `losses` what could not be copied whole.
void database_salvage_tables(struct database *from, struct database *to, struct text *losses);

// Hashes of every value. The first goes on from another hash.
uint64_t database_hash_table(struct database *database, const char *name, uint64_t hash);
uint64_t database_hash_tables(struct database *database);
