#include "daemon/downloads.h"

#include "base/clock.h"
#include "base/file.h"
#include "daemon/backup.h"
#include "daemon/control.h"
#include "daemon/restore.h"
#include "history/events.h"
#include "history/rows.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Seconds for which a flush waits for the disk, and seconds between its checks.
static const double FLUSH_WAIT = 0.2;
static const double FLUSH_POLL_PERIOD = 0.001;

enum {
    // A reply is held in memory until it has been sent. This is enough for ten values, by the
    // minute, for a month.
    MAX_VALUES = 500000,
    MAX_PATHS = 64,
    USUAL_EVENTS = 100,
    MAX_EVENTS = 1000,
};

#define CSV_TYPE "text/csv; charset=utf-8"

static json_t *refusal(const struct error *error)
{
    return control_refusal(error->code, "%s", error->message);
}

// --- Arguments.

// NULL if it is absent or empty.
static const char *argument(const json_t *request, const char *key)
{
    const char *text = json_string_value(json_object_get(request, key));
    return text && text[0] ? text : NULL;
}

// If the argument is absent, `*number` keeps its value, which must still be in range.
static bool read_number(const json_t *request, const char *key, int64_t least, int64_t most,
                        int64_t *number, struct error *error)
{
    const char *text = argument(request, key);
    char *end = NULL;
    if (text) {
        *number = strtoll(text, &end, 10);
    }
    if ((end && *end) || *number < least || *number > most) {
        return error_set(error, EX_USAGE, "`%s` takes a whole number from %" PRId64 " to %" PRId64,
                         key, least, most);
    }
    return true;
}

// --- The history.

// As ledger_hurry_history(), and waits a moment. A reload may replace the ledger whenever the lock
// is not held.
static void flush_history(struct daemon_context *context, const struct instance *running,
                          double since)
{
    const double deadline = clock_monotonic() + FLUSH_WAIT;
    pthread_mutex_lock(&context->lock);
    ledger_hurry_history(running->ledger, since);
    while (!context->stopping && ledger_is_writing_history(running->ledger) &&
           clock_monotonic() < deadline) {
        pthread_mutex_unlock(&context->lock);
        clock_sleep(-1, clock_monotonic() + FLUSH_POLL_PERIOD);
        pthread_mutex_lock(&context->lock);
    }
    pthread_mutex_unlock(&context->lock);
}

struct download {
    struct config *config;
    FILE *out; // in memory
    bool is_csv;
    struct history_query query;
    const char *paths[MAX_PATHS];
    char path_list[4 * KIB]; // the text that `paths` point into
    struct error error;
};

// Call finish() whatever the result.
static bool begin(struct download *download, struct daemon_context *context,
                  const struct instance *running)
{
    download->config = instance_hold_config(running, context);
    const int fd = memfd_create("download", MFD_CLOEXEC);
    download->out = fdopen(fd, "w");
    if (!download->out) {
        close(fd);
        return error_no_memory(&download->error);
    }
    return true;
}

static bool read_query(struct download *download, const json_t *request)
{
    struct history_query *query = &download->query;
    download->is_csv = strstr(argument(request, "command"), ".csv") != NULL;
    *query = (struct history_query){
        .folder = download->config->folder.path,
        .paths = download->paths,
        .format = download->is_csv ? HISTORY_CSV : HISTORY_JSON,
        .out = download->out,
    };
    const char *list = argument(request, "path");
    snprintf(download->path_list, sizeof download->path_list, "%s", list ? list : "");
    char *rest = NULL;
    for (char *path = strtok_r(download->path_list, ",", &rest); path;
         path = strtok_r(NULL, ",", &rest)) {
        if (query->path_count == MAX_PATHS) {
            return error_set(&download->error, EX_USAGE,
                             "`path` has at most %d entries; name their groups instead", MAX_PATHS);
        }
        download->paths[query->path_count++] = path;
    }
    const struct history_words words = {argument(request, "by"), argument(request, "from"),
                                        argument(request, "to")};
    return history_query_parse(query, &words, (int64_t)clock_unix(), &download->error);
}

// If `ending` is not NULL, the browser is to save the file under the camera's name and that ending.
static json_t *file_reply(int fd, const char *type, const struct config *config, const char *ending)
{
    json_t *name = ending ? json_sprintf("%s-%s", config->name, ending) : NULL;
    return json_pack("{si ss so*}", "fd", fd, "type", type, "name", name);
}

static json_t *finish(struct download *download, bool written, const char *type, const char *ending)
{
    int fd = -1;
    if (written && fflush(download->out) == 0 && !ferror(download->out)) {
        fd = fcntl(fileno(download->out), F_DUPFD_CLOEXEC, 0);
    }
    if (written && fd < 0) {
        error_no_memory(&download->error);
    }
    json_t *reply;
    if (fd >= 0) {
        reply = file_reply(fd, type, download->config, ending);
    } else {
        reply = refusal(&download->error);
    }
    if (download->out) {
        fclose(download->out);
    }
    config_free(download->config);
    return reply;
}

static json_t *finish_query(struct download *download, bool written, const char *csv_ending)
{
    if (download->is_csv) {
        return finish(download, written, CSV_TYPE, csv_ending);
    }
    return finish(download, written, "application/json", NULL);
}

json_t *downloads_history(struct daemon_context *context, const struct instance *running,
                          json_t *request)
{
    struct download download = {0};
    const struct history_query *query = &download.query;
    bool written = begin(&download, context, running) && read_query(&download, request);
    if (written) {
        // A page that stays open must not wear the card. It is enough that rows which have ended
        // are whole, and that the present one is not a gap.
        const int64_t row_start = local_time_start(query->now, query->unit);
        flush_history(context, running, download.is_csv ? INFINITY : (double)row_start);
        written = history_write_rows(query, MAX_VALUES, &download.error);
    }
    return finish_query(&download, written, "history.csv");
}

static bool write_events(struct download *download, const json_t *request)
{
    struct error *error = &download->error;
    if (download->is_csv) {
        return history_write_events(&download->query, NULL, error);
    }
    int64_t limit = USUAL_EVENTS, before = 0;
    if (!read_number(request, "limit", 1, MAX_EVENTS, &limit, error) ||
        !read_number(request, "before", 0, INT64_MAX, &before, error)) {
        return false;
    }
    return history_write_events(&download->query, &(struct event_page){(int)limit, before}, error);
}

json_t *downloads_events(struct daemon_context *context, const struct instance *running,
                         json_t *request)
{
    struct download download = {0};
    const bool written = begin(&download, context, running) && read_query(&download, request) &&
                         write_events(&download, request);
    return finish_query(&download, written, "events.csv");
}

static bool write_spread(struct download *download, const json_t *request)
{
    const char *key = argument(request, "of");
    if (!key) {
        return error_set(&download->error, EX_USAGE,
                         "give `of`, the field of the events to sum up, such as kmh or stayed");
    }
    return history_write_spread(&download->query, key, &download->error);
}

json_t *downloads_spread(struct daemon_context *context, const struct instance *running,
                         json_t *request)
{
    struct download download = {0};
    const bool written = begin(&download, context, running) && read_query(&download, request) &&
                         write_spread(&download, request);
    return finish(&download, written, "application/json", NULL);
}

json_t *downloads_picture(struct daemon_context *context, const struct instance *running,
                          json_t *request)
{
    struct download download = {0};
    int64_t id = 0;
    const bool written =
        begin(&download, context, running) &&
        read_number(request, "id", 1, INT64_MAX, &id, &download.error) &&
        history_write_picture(download.config->folder.path, id, download.out, &download.error);
    return finish(&download, written, "image/jpeg", NULL);
}

json_t *downloads_flush(struct daemon_context *context, const struct instance *running,
                        json_t *request)
{
    (void)request;
    flush_history(context, running, INFINITY);
    return json_object();
}

// --- Backups. They may be larger than the memory, so they go through temporary files in the
// folder.

static const char *draft_path(const struct config *config, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s" FILE_DRAFT_ENDING, config->folder.path, name);
    return path;
}

// Returns the open file, which no longer has a name, or -1.
static int make_backup(const struct config *config, const struct config_origin *origin,
                       struct error *error)
{
    char path[PATH_MAX];
    if (!backup_make(config, origin, draft_path(config, "backup", path), error)) {
        return -1;
    }
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_set(error, EX_IOERR, "cannot read %s: %s", path, strerror(errno));
    }
    unlink(path);
    return fd;
}

json_t *downloads_backup(struct daemon_context *context, const struct instance *running,
                         json_t *request)
{
    (void)request;
    flush_history(context, running, INFINITY);
    struct config *config = instance_hold_config(running, context);
    struct error error;
    const int fd = make_backup(config, context->origin, &error);

    char ending[32];
    snprintf(ending, sizeof ending, "%.10s.camstat",
             local_time_format(&(struct time_formatter){0}, (int64_t)clock_unix()));
    json_t *reply;
    if (fd >= 0) {
        reply = file_reply(fd, "application/octet-stream", config, ending);
    } else {
        reply = refusal(&error);
    }
    config_free(config);
    return reply;
}

static bool append_piece(const char *path, int64_t offset, const json_t *piece, struct error *error)
{
    struct stat status;
    if (offset == 0) {
        unlink(path);
    } else if (stat(path, &status) != 0 || status.st_size != offset) {
        return error_set(error, EX_TEMPFAIL,
                         "a piece of the backup is missing; send it again from its start");
    }
    const size_t size = json_string_length(piece);
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd >= 0) {
        errno = ENOSPC; // a short write sets no errno, and means that the disk is full
    }
    const bool written = fd >= 0 && write(fd, json_string_value(piece), size) == (ssize_t)size;
    if (!written) {
        error_set(error, EX_CANTCREAT, "cannot write %s: %s; free some space, and try again", path,
                  strerror(errno));
    }
    close(fd);
    return written;
}

// `complete` says whether this was the last piece.
static bool take_piece(const char *path, const json_t *request, bool *complete, struct error *error)
{
    const json_t *piece = json_object_get(request, "body");
    const int64_t length = (int64_t)json_string_length(piece);
    int64_t size = length, offset = 0;
    if (!piece) {
        return error_set(error, EX_USAGE, "send the backup in a POST");
    }
    if (!read_number(request, "size", length, INT64_MAX, &size, error) ||
        !read_number(request, "offset", 0, size - length, &offset, error)) {
        return false;
    }
    *complete = offset + length == size;
    return append_piece(path, offset, piece, error);
}

// A restarted daemon reads its configuration and its source from the start, which a pipe does not
// allow.
static bool can_start_again(const struct config *config, const struct config_origin *origin)
{
    for (int i = 0; i < origin->path_count; i++) {
        struct stat status;
        if (stat(origin->paths[i], &status) == 0 && S_ISFIFO(status.st_mode)) {
            return false;
        }
    }
    return strcmp(config->camera.source.path, "-") != 0;
}

static bool check_restorable(const struct daemon_context *context, const struct config *config,
                             struct error *error)
{
    if (context->restoring) {
        return error_set(error, EX_TEMPFAIL, "a backup is being restored already");
    }
    if (!can_start_again(config, context->origin)) {
        return error_set(error, EX_CONFIG,
                         "this daemon reads from a pipe, so it cannot start again by itself; stop "
                         "it, and use `camstat restore`");
    }
    return true;
}

json_t *downloads_restore(struct daemon_context *context, const struct instance *running,
                          json_t *request)
{
    struct config *config = instance_hold_config(running, context);
    char path[PATH_MAX];
    struct error error;
    bool complete = false;
    draft_path(config, "upload", path);
    bool taken =
        check_restorable(context, config, &error) && take_piece(path, request, &complete, &error);
    if (taken && complete) {
        taken = restore_prepare(context->origin, &config->folder, path, context->restored_folder,
                                &error);
        context->restoring = taken;
    }
    if (!taken || complete) {
        unlink(path);
    }
    config_free(config);
    if (!taken) {
        return refusal(&error);
    }
    return json_pack("{sb}", "restored", complete);
}
