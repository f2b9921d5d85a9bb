#include "source/driver.h"

#include "base/clock.h"

#include <errno.h>
#include <math.h>
#include <time.h>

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
    return !source_poll(&wake, 1, fmin(due, deadline)) &&
           (due <= deadline || due <= clock_monotonic());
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

void source_apply_range(const struct source_settings *settings, struct layout *layout)
{
    if (settings->range != RANGE_AUTO && layout->sample != SAMPLE_F32) {
        layout->limited = settings->range == RANGE_LIMITED;
    }
}
