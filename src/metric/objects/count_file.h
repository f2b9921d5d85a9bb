// The file of the counts that a user has told, with the survey of each one's picture.
#pragma once

#include "metric/objects/fit.h"

#include <limits.h>
#include <stdio.h>

enum { MAX_TOLD_COUNTS = 200 }; // a further one pushes out the oldest

struct count_record {
    char name[SCHEMA_PATH_SIZE];     // "objects" or "zones.NAME.objects"
    char picture[NAME_MAX + 1];      // without its folder; "" for a live frame
    char settings[OPTION_TEXT_SIZE]; // the keys that the survey holds for, in words
    struct told_count told;
};

// Oldest first. Large: keep it off the stack.
struct count_records {
    int count;
    struct count_record items[MAX_TOLD_COUNTS];
};

// `path` is only for messages.
bool count_file_parse(FILE *stream, const char *path, struct count_records *records,
                      struct error *error);
// `folder` is that of a learner's context. A file that is absent has no records.
bool count_file_read(const char *folder, struct count_records *records, struct error *error);
// Replaces the file as a whole.
bool count_file_write(const char *folder, const struct count_records *records, struct error *error);
bool count_file_remove(const char *folder, struct error *error);
