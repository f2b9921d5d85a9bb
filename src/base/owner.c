#include "base/owner.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

void owner_adopt(const char *folder)
{
    if (geteuid() != 0) {
        return;
    }
    owner_restore();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder);
    struct stat status = {0};
    char *nearest = path;
    while (stat(nearest, &status) != 0 && strlen(nearest) > 1) {
        nearest = dirname(nearest);
    }
    setfsgid(status.st_gid);
    setfsuid(status.st_uid);
}

void owner_restore(void)
{
    setfsuid(geteuid());
    setfsgid(getegid());
}
