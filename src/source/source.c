#include "source/source.h"

#include "base/clock.h"
#include "base/password.h"
#include "base/url.h"
#include "source/driver.h"
#include "source/stream/command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { VIDEO_MAJOR = 81 }; // the major device number of V4L2 nodes

// NULL if the source is the command.
static const char *path_of(const struct source_request *request)
{
    if (request->path) {
        return request->path;
    }
    if (request->settings->command.count > 0) {
        return NULL;
    }
    return request->settings->path;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_camera(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        return S_ISCHR(status.st_mode) && major(status.st_rdev) == VIDEO_MAJOR;
    }
    // An unplugged camera is a missing node, or a link to one.
    char target[OPTION_PATH_SIZE] = "";
    const char *node = path;
    if (readlink(path, target, sizeof target - 1) > 0) {
        node = target;
    }
    return starts_with(node, "/dev/") && !starts_with(node, "/dev/shm/") &&
           !starts_with(node, "/dev/fd/");
}

static bool is_pipe(const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0) {
        return fstat(STDIN_FILENO, &status) == 0 && !S_ISREG(status.st_mode);
    }
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static const struct source_driver *driver_for(const struct source_request *request)
{
    const char *path = path_of(request);
    if (path && strcmp(path, "pattern") == 0) {
        return &pattern_driver;
    }
    if (path && is_camera(path)) {
        return &capture_driver;
    }
    if (request->realtime && (!path || url_is(path) || is_pipe(path))) {
        return &live_driver;
    }
    return &file_driver;
}

bool source_is_reopenable(const struct source_request *request)
{
    const char *path = path_of(request);
    return !path || url_is(path) || driver_for(request) == &capture_driver;
}

// Settings start zeroed and are filled member by member, so even their padding compares equal.
#define SAME(a, b, member) (memcmp(&(a)->member, &(b)->member, sizeof((a)->member)) == 0)

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return strcmp(a, b) == 0 || (stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

// Whether opening one source may fail while the other is open. A command's path is NULL.
static bool may_share_device(const char *a, const char *b, bool same_program)
{
    // A command may be reading any camera. Two different programs are assumed to read different
    // cameras.
    if (!a || !b) {
        return a || b || same_program;
    }
    // Some cameras serve one client at a time, whichever stream it asks for.
    if (url_is(a) && url_is(b) && url_host(a) && url_host(b)) {
        const size_t length = strcspn(url_host(a), "/?#");
        return length == strcspn(url_host(b), "/?#") &&
               strncasecmp(url_host(a), url_host(b), length) == 0;
    }
    return same_file(a, b);
}

enum source_relation source_compare(const struct source_request *before,
                                    const struct source_request *after)
{
    const struct source_settings *a = before->settings, *b = after->settings;
    const char *path = path_of(before), *new_path = path_of(after);
    bool same_origin = SAME(a, b, command);
    if (path && new_path) {
        same_origin = same_file(path, new_path);
    }
    const bool same_frames = a->width == b->width && a->height == b->height &&
                             a->stride == b->stride && SAME(a, b, format);
    const bool is_stream = driver_for(before) == &live_driver && !(path && url_is(path));
    const bool same_login = SAME(a, b, username) && SAME(a, b, password_file) &&
                            SAME(a, b, ca_file) && a->tls_verify == b->tls_verify;
    const bool same_settings = same_login && a->fps == b->fps && a->range == b->range &&
                               a->matrix == b->matrix && a->decoder == b->decoder &&
                               SAME(a, b, controls) && SAME(a, b, path);
    const bool same_needs =
        before->colour == after->colour && before->export_buffers == after->export_buffers;
    if (same_origin && same_frames && (is_stream || (same_settings && same_needs))) {
        return SOURCES_SAME;
    }
    if (same_origin && same_frames && same_settings && path && url_is(path)) {
        return SOURCES_SAME_REOPENED;
    }
    if (same_origin && is_stream && path) {
        return SOURCES_SAME_PIPE;
    }
    if (source_is_reopenable(before) && source_is_reopenable(after) &&
        may_share_device(path, new_path, SAME(a, b, command.items[0]))) {
        return SOURCES_MAY_SHARE_DEVICE;
    }
    return SOURCES_APART;
}

bool source_verify(const struct source_settings *settings, struct error *error)
{
    if (!url_is(settings->path) || !settings->password_file[0]) {
        return true;
    }
    char password[PASSWORD_SIZE];
    const bool read = password_read(settings->password_file, password, error);
    explicit_bzero(password, sizeof password);
    return read;
}

void source_update(struct source *source, const struct source_request *request)
{
    struct source_request updated = *request;
    updated.path = path_of(request);
    if (source->driver->update) {
        source->driver->update(source, &updated);
    } else {
        source->request = updated;
    }
}

struct source *source_open(const struct source_request *request, struct error *error)
{
    const char *path = path_of(request);
    if (path && source_address_problem(path)) {
        // Not quoted: it may hold a password.
        error_set(error, EX_NOINPUT, "the address %s", source_address_problem(path));
        return NULL;
    }
    const struct source_driver *driver = driver_for(request);
    struct source *source = calloc(1, driver->size);
    if (!source) {
        error_no_memory(error);
        return NULL;
    }
    *source = (struct source){
        .driver = driver,
        .request = *request,
        .info.fps = source_fps(request->settings),
        .reopenable = source_is_reopenable(request),
        .waiting_since = NAN,
    };
    source->request.path = path;
    if (path) {
        url_public(path, source->info.name, sizeof source->info.name);
    } else {
        command_name(&request->settings->command, source->info.name, sizeof source->info.name);
    }
    if (!driver->open(source, error)) {
        error_prefix(error, "%s", source->info.name);
        source_close(source);
        return NULL;
    }
    return source;
}

void source_close(struct source *source)
{
    if (source) {
        source->driver->close(source);
        free(source);
    }
}

const struct source_info *source_info(const struct source *source)
{
    return &source->info;
}

// How many seconds the next frame may take.
static double frame_timeout(const struct source *source)
{
    const struct source_request *request = &source->request;
    const bool may_fall_silent = request->realtime && source->delivered && !source->silent &&
                                 (source->driver == &live_driver || request->settings->loop);
    if (!source->reopenable && !may_fall_silent) {
        return INFINITY;
    }
    double timeout = request->settings->timeout;
    if (!source->delivered || source->restarts) {
        timeout *= FIRST_FRAME_TIMEOUTS;
    }
    return fmax(timeout, TIMEOUT_MIN_FRAMES / source->info.fps);
}

// A source that cannot be reopened does not fail: it is reported as silent, and reading goes on.
static enum source_status report_timeout(struct source *source, enum source_status status,
                                         struct error *error)
{
    if (status == SOURCE_CORRUPT) {
        error_prefix(error, "no whole frame came for %g s", frame_timeout(source));
    } else {
        error_set(error, EX_IOERR,
                  "no frame came for %g s; check the connection, or raise source.timeout",
                  frame_timeout(source));
    }
    source->silent = !source->reopenable;
    if (source->silent) {
        return SOURCE_SILENT;
    }
    return SOURCE_FAILED;
}

enum source_status source_read(struct source *source, uint8_t *staging, double deadline,
                               struct frame *frame, struct error *error)
{
    // The time that the caller spends elsewhere between frames is not the source's fault.
    if (isnan(source->waiting_since)) {
        source->waiting_since = clock_monotonic();
    }
    deadline = fmin(deadline, source->waiting_since + frame_timeout(source));
    *frame = (struct frame){.data = staging, .buffer = -1};
    enum source_status status = source->driver->read(source, staging, deadline, frame, error);

    if (status == SOURCE_FRAME || status == SOURCE_LAYOUT) {
        source->waiting_since = NAN;
        if (status == SOURCE_FRAME) {
            source->delivered = true;
        }
        source->silent = false;
    } else if (status == SOURCE_CORRUPT && error->code == EX_TEMPFAIL) {
        source->waiting_since = NAN; // the stream arrives, and only its next key frame is awaited
    } else if ((status == SOURCE_WAITING || status == SOURCE_CORRUPT) &&
               clock_monotonic() >= source->waiting_since + frame_timeout(source)) {
        status = report_timeout(source, status, error);
    }
    if (status == SOURCE_CORRUPT || status == SOURCE_SILENT || status == SOURCE_FAILED) {
        error_prefix(error, "%s", source->info.name);
    }
    return status;
}

void source_release(struct source *source, const struct frame *frame)
{
    if (frame->buffer >= 0) {
        source->driver->release(source, frame->buffer);
    }
}

uint64_t source_take_dropped(struct source *source)
{
    const uint64_t dropped = source->dropped;
    source->dropped = 0;
    return dropped;
}
