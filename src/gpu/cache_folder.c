// Finds the cache's folder, and keeps it tidy.
#include "base/file.h"
#include "gpu/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MAX_OPEN_FOLDERS = 8 }; // descriptors that nftw() may hold

// Both are set once, and leave room in a path for any name in the cache.
static char folder[PATH_MAX / 4];
static char build_dir[PATH_MAX / 2];

// PoCL runs code from the folder, so it must allow that, and belong to nobody else.
static bool make_folder(void)
{
    struct stat status;
    struct statvfs volume;
    return file_make_folders(folder) && lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && access(folder, W_OK) == 0 &&
           statvfs(folder, &volume) == 0 && !(volume.f_flag & ST_NOEXEC);
}

static bool try_folder(const char *parent, const char *name)
{
    return parent && parent[0] == '/' &&
           snprintf(folder, sizeof folder, "%s/%s", parent, name) < (int)sizeof folder &&
           make_folder();
}

// If no candidate is usable, `folder` keeps the last one, and gpu_cache_open() reports it.
const char *gpu_cache_locate(void)
{
    char shared_name[32];
    snprintf(shared_name, sizeof shared_name, "camstat-kernels-%u", (unsigned)geteuid());
    const bool found = build_dir[0] || try_folder(getenv("CACHE_DIRECTORY"), "kernels") ||
                       try_folder(getenv("XDG_CACHE_HOME"), "camstat") ||
                       try_folder(getenv("HOME"), ".cache/camstat") ||
                       try_folder(getenv("TMPDIR"), shared_name) ||
                       try_folder("/var/tmp", shared_name) || try_folder("/tmp", shared_name);
    if (!found) {
        return NULL;
    }
    return build_dir[0] ? build_dir : folder;
}

bool gpu_cache_open(struct error *error)
{
    if (!make_folder()) {
        return error_set(
            error, EX_CANTCREAT,
            "cannot keep compiled kernels in %s: set CACHE_DIRECTORY to a folder that this "
            "user may write, on a volume that is neither full nor mounted noexec",
            folder);
    }
    return true;
}

const char *gpu_cache_folder(void)
{
    return folder;
}

const char *gpu_cache_build_dir(void)
{
    return build_dir[0] ? build_dir : NULL;
}

int gpu_cache_lock(const char *name, int how)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    mkdir(path, 0700);
    const int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0 && flock(lock, how) != 0 && errno == EWOULDBLOCK) {
        close(lock);
        return -1;
    }
    return lock;
}

bool gpu_cache_open_build_dir(const char *cache, struct error *error)
{
    snprintf(folder, sizeof folder, "%s", cache);
    snprintf(build_dir, sizeof build_dir, "%s/work/XXXXXX", folder);
    // The lock lasts as long as the process, however that ends.
    if (!make_folder() || gpu_cache_lock("work", LOCK_SH) < 0 || !mkdtemp(build_dir)) {
        return error_set(error, EX_CANTCREAT, "cannot compile in %s/work: %s; delete it", folder,
                         strerror(errno));
    }
    return true;
}

void gpu_cache_list(const char *parent, const char *pattern, glob_t *found)
{
    // Escape the wildcards in the parent's name.
    char path[PATH_MAX];
    char *end = path;
    for (const char *c = parent; *c; c++) {
        if (strchr("*?[\\", *c)) {
            *end++ = '\\';
        }
        *end++ = *c;
    }
    snprintf(end, path + sizeof path - end, "/%s", pattern);
    *found = (glob_t){0};
    glob(path, GLOB_NOSORT, NULL, found);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void gpu_cache_remove(const char *path)
{
    nftw(path, remove_one, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_all(const char *pattern)
{
    glob_t found;
    gpu_cache_list(folder, pattern, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        gpu_cache_remove(found.gl_pathv[i]);
    }
    globfree(&found);
}

void gpu_cache_sweep(void)
{
    remove_all("tempfile_??????"); // PoCL 3 leaves one at each start
    const int lock = gpu_cache_lock("work", LOCK_EX | LOCK_NB);
    if (lock >= 0) {
        remove_all("work/*");
        close(lock);
    }
}
