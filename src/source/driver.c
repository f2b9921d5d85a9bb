#include "source/driver.h"

#include "base/clock.h"
#include "base/url.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

static const double default_video_fps = 30;
static const double default_picture_fps = 1;

bool source_poll(struct pollfd *fds, int count, double deadline)
{
    int ready;
    do {
        // Whole milliseconds, as poll() takes them, are too coarse to pace frames.
        const double left = fmin(fmax(deadline - clock_monotonic(), 0), INT32_MAX / 2);
        const struct timespec timeout = {(time_t)left, (long)(fmod(left, 1) * 1e9)};
        ready = ppoll(fds, count, &timeout, NULL);
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

bool source_sleep(const struct source *source, double due, double deadline)
{
    struct pollfd wake = {.fd = source->request.wake_fd, .events = POLLIN};
    if (source_poll(&wake, 1, fmin(due, deadline))) {
        return false;
    }
    return due <= deadline || due <= clock_monotonic();
}

double source_next_due(const struct source *source, double due)
{
    const double interval = 1 / source->info.fps;
    return fmax(due + interval, clock_monotonic() + interval / 2);
}

double source_fps(const struct source_settings *settings)
{
    return settings->fps > 0 ? settings->fps : default_video_fps;
}

double source_picture_fps(const struct source_settings *settings)
{
    return settings->fps > 0 ? settings->fps : default_picture_fps;
}

double source_first_frame_timeout(const struct source_settings *settings)
{
    return fmax(FIRST_FRAME_TIMEOUTS * settings->timeout,
                TIMEOUT_MIN_FRAMES / source_fps(settings));
}

const char *source_address_problem(const char *path)
{
    static const char *const schemes[] = {"rtsp", "rtsps", "http", "https"};
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (url_has_scheme(path, schemes[i])) {
            known = true;
        }
    }
    if (!known && strstr(path, "://")) {
        return "must start with rtsp://, rtsps://, http:// or https://; read any other with "
               "ffmpeg, "
               "as source.command";
    }
    if (known && !url_host(path)) {
        return "has an @ after a / ? or #; give a login as source.username and "
               "source.password_file, and write any other @ as %40";
    }
    if (known && strcspn(url_host(path), ":/?#") == 0) {
        return "names no host";
    }
    return NULL;
}

bool source_check_size(long long width, long long height, struct error *error)
{
    if (MIN(width, height) >= FRAME_MIN_SIDE && MAX(width, height) <= FRAME_MAX_SIDE) {
        return true;
    }
    return error_set(error, EX_DATAERR,
                     "the picture is %lld x %lld, and each side must be from %d to %d pixels; "
                     "scale or crop it",
                     width, height, FRAME_MIN_SIDE, FRAME_MAX_SIDE);
}

void source_apply_colour(const struct source_settings *settings, struct layout *layout)
{
    if (settings->range != RANGE_AUTO && layout->sample != SAMPLE_F32) {
        layout->limited = settings->range == RANGE_LIMITED;
    }
    if (settings->matrix != MATRIX_AUTO && layout->model == COLOUR_YUV) {
        layout->bt709 = settings->matrix == MATRIX_BT709;
    }
}
