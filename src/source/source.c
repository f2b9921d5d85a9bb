#include "source/source.h"

#include "base/clock.h"
#include "source/driver.h"
#include "source/stream/command.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    VIDEO_MAJOR = 81,
    FIRST_FRAME_TIMEOUTS = 3, // a camera warms up, and a command connects
    TIMEOUT_MIN_FRAMES = 3,
};

// NULL if the source is the command.
static const char *path_of(const struct source_request *request)
{
    if (request->path) {
        return request->path;
    }
    return request->settings->command.count > 0 ? NULL : request->settings->path;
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
    const char *node = readlink(path, target, sizeof target - 1) > 0 ? target : path;
    return starts_with(node, "/dev/") && !starts_with(node, "/dev/shm/") &&
           !starts_with(node, "/dev/fd/");
}

static bool is_pipe(const char *path)
{
    struct stat status;
    const int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return result == 0 && !S_ISREG(status.st_mode);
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
    return request->realtime && (!path || is_pipe(path)) ? &live_driver : &file_driver;
}

bool source_is_reopenable(const struct source_request *request)
{
    return !path_of(request) || driver_for(request) == &capture_driver;
}

struct source *source_open(const struct source_request *request, struct error *error)
{
    const char *path = path_of(request);
    if (path && strstr(path, "://")) {
        // Not quoted: it may hold a password.
        error_set(error, EX_NOINPUT,
                  "a URL is not a source; read it with ffmpeg, through a pipe "
                  "or as source.command");
        return NULL;
    }
    const struct source_driver *driver = driver_for(request);
    struct source *source = calloc(1, driver->size);
    if (!source) {
        error_set(error, EX_OSERR, "out of memory");
        return NULL;
    }
    *source = (struct source){
        .driver = driver,
        .request = *request,
        .info.fps = request->settings->fps,
        .waiting_since = NAN,
    };
    source->request.path = path;
    if (path) {
        snprintf(source->info.name, sizeof source->info.name, "%.*s", OPTION_TEXT_SIZE - 1, path);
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

// How long the next frame may take. Only what can be opened again is ever given up on.
static double patience(const struct source *source)
{
    if (source->request.path && source->driver != &capture_driver) {
        return INFINITY;
    }
    const double timeout = source->request.settings->timeout;
    return fmax(source->delivered ? timeout : FIRST_FRAME_TIMEOUTS * timeout,
                TIMEOUT_MIN_FRAMES / source->info.fps);
}

enum source_status source_read(struct source *source, uint8_t *staging, double deadline,
                               struct frame *frame, struct error *error)
{
    // The time that the caller spends elsewhere between frames is not the source's fault.
    if (isnan(source->waiting_since)) {
        source->waiting_since = clock_monotonic();
    }
    const double lost_at = source->waiting_since + patience(source);
    *frame = (struct frame){.data = staging, .buffer = -1};
    enum source_status status =
        source->driver->read(source, staging, fmin(deadline, lost_at), frame, error);

    if (status == SOURCE_FRAME || status == SOURCE_LAYOUT) {
        source->waiting_since = NAN;
        source->delivered |= status == SOURCE_FRAME;
    } else if (status == SOURCE_WAITING && clock_monotonic() >= lost_at) {
        error_set(error, EX_IOERR,
                  "no frame came for %g s; check the connection, or raise source.timeout",
                  patience(source));
        status = SOURCE_FAILED;
    } else if (status == SOURCE_CORRUPT && clock_monotonic() >= lost_at) {
        error_prefix(error, "no whole frame came for %g s", patience(source));
        status = SOURCE_FAILED;
    }
    if (status == SOURCE_CORRUPT || status == SOURCE_FAILED) {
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
