// Small whole files, read and replaced with no allocation. Failures leave their cause in errno.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// Returns the file's size, or -1: EFBIG if it is larger than `capacity`.
ssize_t file_read(const char *path, void *buffer, size_t capacity);
// After a crash or a power cut the file holds either all the old bytes or all the new.
bool file_replace(const char *path, const void *data, size_t size);
// Keeps the file's place on the disk, and leaves it to the kernel when to write it out.
bool file_overwrite(const char *path, const void *data, size_t size);
// Makes a file, or the names in a folder, safe from a power cut.
void file_sync(const char *path);
// Makes a folder, and its parents, for this user alone.
bool file_make_folders(const char *path);
// The same, with a mode from which the umask is taken.
bool file_make_folders_as(const char *path, mode_t mode);
