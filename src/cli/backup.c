#include "daemon/backup.h"
#include "base/file.h"
#include "base/log.h"
#include "cli/command.h"
#include "daemon/control.h"
#include "store/backup.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_places(const struct config *config, const char *path, const char *parent,
                         struct error *error)
{
    const char *folder = config->folder.path;
    if (access(folder, F_OK) != 0) {
        return error_set(error, EX_NOINPUT,
                         "there is nothing to back up in %s: %s; give the same -c and --set as the "
                         "daemon has, and use sudo for a system service",
                         folder, strerror(errno));
    }
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        return error_set(error, EX_CANTCREAT, "%s is not a plain file; give the backup's own name",
                         path);
    }
    if (exists && status.st_size > 0 && !backup_is_at(path)) {
        return error_set(error, EX_CANTCREAT,
                         "%s is not an earlier backup, so it is not replaced; choose another name",
                         path);
    }
    if (access(parent, W_OK) != 0) {
        return error_set(error, EX_CANTCREAT, "cannot write in %s: %s; choose another place",
                         parent, strerror(errno));
    }
    if (backup_folder_holds(folder, parent)) {
        return error_set(error, EX_CANTCREAT,
                         "%s is in the camera's own folder; choose a place outside it", path);
    }
    return true;
}

// The backup is written under a temporary name, so an earlier one is replaced only by a complete
// one.
static bool backup(const struct invocation *invocation, const struct config *config,
                   struct error *error)
{
    const char *path = invocation->operands[0];
    char copy[PATH_MAX], draft[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    snprintf(draft, sizeof draft, "%s.%d" FILE_DRAFT_ENDING, path, (int)getpid());
    const char *parent = dirname(copy);
    if (!folder_check(&config->folder, error) || !check_places(config, path, parent, error)) {
        return false;
    }
    json_decref(control_ask(config, json_pack("{ss}", "command", "flush"), &(struct error){0}));
    if (!backup_make(config, &invocation->origin, draft, error)) {
        return false;
    }
    if (rename(draft, path) != 0) {
        error_set(error, EX_CANTCREAT, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
        return false;
    }
    file_sync(parent);
    log_info("backed up %s to %s", config->folder.path, path);
    return true;
}

const struct subcommand backup_command = {
    .name = "backup",
    .operands = "FILE",
    .help = "Save everything that was set up, taught and counted in one file.",
    .min_operands = 1,
    .max_operands = 1,
    .run = backup,
};
