#include "base/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool folder_open(struct folder *folder, const char *path)
{
    folder->next = 0;
    folder->end = 0;
    folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder->fd >= 0;
}

const char *folder_next(struct folder *folder)
{
    while (folder->fd >= 0) {
        if (folder->next == folder->end) {
            const ssize_t size = getdents64(folder->fd, folder->entries, sizeof folder->entries);
            if (size <= 0) {
                return NULL;
            }
            folder->next = 0;
            folder->end = (size_t)size;
        }
        const struct dirent64 *entry = (const void *)(folder->entries + folder->next);
        folder->next += entry->d_reclen;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            return entry->d_name;
        }
    }
    return NULL;
}

void folder_close(struct folder *folder)
{
    if (folder->fd >= 0) {
        close(folder->fd);
    }
}
