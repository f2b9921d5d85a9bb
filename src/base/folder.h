// Walks the names in a folder, with no allocation.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct folder {
    int fd;
    size_t next, end; // in `entries`
    _Alignas(long long) char entries[2048];
};

// False with errno set if it cannot be read; it then has no names, and need not be closed.
bool folder_open(struct folder *folder, const char *path);
// The next name other than "." and "..", in no order, or NULL. It lasts until the next call.
const char *folder_next(struct folder *folder);
void folder_close(struct folder *folder);
