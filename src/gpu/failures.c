// The cache's notes of what a device could not do. Each holds an error's message as plain text.
#include "base/file.h"
#include "gpu/internal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LIFETIME_SECONDS = 24 * 60 * 60 };

static char *note_path(const struct gpu *gpu, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".failed", gpu_cache_folder(), gpu->wanted_programs);
    return path;
}

// A board with no clock of its own may start before the note's time.
static bool is_recent(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           fabs(difftime(time(NULL), status.st_mtime)) < LIFETIME_SECONDS;
}

static void remove_old_notes(void)
{
    glob_t found;
    gpu_cache_list(gpu_cache_folder(), "*.failed", &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (!is_recent(found.gl_pathv[i])) {
            unlink(found.gl_pathv[i]);
        }
    }
    globfree(&found);
}

void gpu_remember_failure(const struct gpu *gpu, const struct error *error)
{
    remove_old_notes();
    char path[PATH_MAX];
    file_replace(note_path(gpu, path), error->message, strlen(error->message));
}

bool gpu_recall_failure(const struct gpu *gpu, struct error *error)
{
    char path[PATH_MAX];
    char message[sizeof error->message] = "";
    if (!is_recent(note_path(gpu, path)) || file_read(path, message, sizeof message - 1) <= 0) {
        return false;
    }
    error_set(error, EX_UNAVAILABLE, "%s", message);
    return true;
}
