// Small whole files, read and replaced with no allocation. Failures leave their cause in errno.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#define FILE_DRAFT_ENDING ".draft"

// Fills `path` with FOLDER/NAME, and returns it. If that is too long, the path is left empty, so
// that using it fails and cannot reach another file.
const char *file_path_in(const char *folder, const char *name, char path[PATH_MAX]);
// Returns the file's size, or -1: EFBIG if it is larger than `capacity`.
ssize_t file_read(const char *path, void *buffer, size_t capacity);
// After a crash or a power cut the file holds either all the old bytes or all the new.
bool file_replace(const char *path, const void *data, size_t size);
// The same, for a file that no other process writes. Its temporary file always has the same name,
// so that repeated kills cannot leave more and more of them.
bool file_replace_alone(const char *path, const void *data, size_t size);
// Renames a file or a folder to PATH.REASON-N, with the first N that is free, and gives that path.
bool file_set_aside(const char *path, const char *reason, char aside[PATH_MAX]);
// The same with a hard link. The file also keeps its own name, so that it is never absent before it
// is replaced.
bool file_link_aside(const char *path, const char *reason, char aside[PATH_MAX]);
// Overwrites the file in place, with no sync: the kernel decides when it reaches the disk.
bool file_overwrite(const char *path, const void *data, size_t size);
// Gives `path` the same owner as `model`, for when root has made something in another user's
// folder. It does nothing for other users.
void file_give_to_owner_of(const char *path, const char *model);
// Makes a file, or the names in a folder, safe from a power cut.
void file_sync(const char *path);
// Makes a folder, and its parents, for this user alone.
bool file_make_folders(const char *path);
// The same, with a mode from which the umask is taken.
bool file_make_folders_as(const char *path, mode_t mode);
