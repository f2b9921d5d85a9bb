#include "base/file.h"

#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SET_ASIDE = 100 }; // numbered copies of one file, for one reason

static bool join(char path[PATH_MAX], const char *start, const char *end)
{
    if (snprintf(path, PATH_MAX, "%s%s", start, end) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    return true;
}

const char *file_path_in(const char *folder, const char *name, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX) {
        path[0] = '\0';
    }
    return path;
}

static void close_keeping_errno(int fd)
{
    const int cause = errno;
    close(fd);
    errno = cause;
}

ssize_t file_read(const char *path, void *buffer, size_t capacity)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return -1;
    }
    size_t size = 0;
    ssize_t count = 1;
    while (count > 0 && size < capacity) {
        count = TEMP_FAILURE_RETRY(read(fd, (char *)buffer + size, capacity - size));
        if (count > 0) {
            size += count;
        }
    }
    char extra;
    if (count > 0 && read(fd, &extra, 1) > 0) {
        errno = EFBIG;
        count = -1;
    }
    close_keeping_errno(fd);
    return count < 0 ? -1 : (ssize_t)size;
}

static bool write_and_sync(int fd, const char *data, size_t size)
{
    while (size > 0) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(fd, data, size));
        if (count < 0) {
            return false;
        }
        data += count;
        size -= count;
    }
    return fsync(fd) == 0;
}

bool file_overwrite(const char *path, const void *data, size_t size)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        return false;
    }
    errno = ENOSPC; // a short write sets no errno, and means that the disk is full
    const bool written = write(fd, data, size) == (ssize_t)size && ftruncate(fd, size) == 0;
    const int cause = errno;
    close(fd);
    errno = cause;
    return written;
}

void file_give_to_owner_of(const char *path, const char *model)
{
    struct stat status;
    if (geteuid() == 0 && stat(model, &status) == 0 &&
        lchown(path, status.st_uid, status.st_gid) != 0) {
        log_warning("cannot give %s to the owner of %s: %s", path, model, strerror(errno));
    }
}

void file_sync(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

// Fills the open draft, closes it, and gives it the file's name.
static bool commit_draft(int fd, char *draft, const char *path, const void *data, size_t size)
{
    if (fd < 0) {
        return false;
    }
    const bool written = write_and_sync(fd, data, size);
    close_keeping_errno(fd);
    if (!written || rename(draft, path) != 0) {
        const int cause = errno;
        unlink(draft);
        errno = cause;
        return false;
    }
    // The rename survives a power cut only once the folder has been synced too.
    file_sync(dirname(draft));
    return true;
}

bool file_replace(const char *path, const void *data, size_t size)
{
    char draft[PATH_MAX];
    if (!join(draft, path, ".XXXXXX")) {
        return false;
    }
    return commit_draft(mkostemp(draft, O_CLOEXEC), draft, path, data, size);
}

bool file_replace_alone(const char *path, const void *data, size_t size)
{
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    char draft[PATH_MAX];
    if (!join(draft, path, FILE_DRAFT_ENDING)) {
        return false;
    }
    return commit_draft(open(draft, flags, 0600), draft, path, data, size);
}

static bool find_free_name(const char *path, const char *reason, char aside[PATH_MAX])
{
    for (int number = 1; number <= MAX_SET_ASIDE; number++) {
        char ending[64];
        snprintf(ending, sizeof ending, ".%s-%d", reason, number);
        if (!join(aside, path, ending)) {
            return false;
        }
        if (access(aside, F_OK) != 0) {
            return true;
        }
    }
    errno = EEXIST;
    return false;
}

bool file_set_aside(const char *path, const char *reason, char aside[PATH_MAX])
{
    return find_free_name(path, reason, aside) && rename(path, aside) == 0;
}

bool file_link_aside(const char *path, const char *reason, char aside[PATH_MAX])
{
    return find_free_name(path, reason, aside) && link(path, aside) == 0;
}

bool file_make_folders(const char *path)
{
    return file_make_folders_as(path, 0700);
}

bool file_make_folders_as(const char *path, mode_t mode)
{
    char prefix[PATH_MAX];
    if (!join(prefix, path, "/")) {
        return false;
    }
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, mode) != 0 && errno != EEXIST) {
            return false;
        }
        *slash = '/';
    }
    return true;
}
