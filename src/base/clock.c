#include "base/clock.h"

#include "base/util.h"

#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_monotonic(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double clock_since_boot(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

double clock_unix(void)
{
    return read_clock(CLOCK_REALTIME);
}

double clock_unix_if_set(void)
{
    const double year_2020 = 1577836800; // Unix seconds
    const double now = clock_unix();
    return now < year_2020 ? NAN : now;
}

enum clock_trust clock_trust(void)
{
    if (isnan(clock_unix_if_set())) {
        return CLOCK_UNSET;
    }
    const bool awaited = access("/run/systemd/timesync", F_OK) == 0 &&
                         access("/run/systemd/timesync/synchronized", F_OK) != 0;
    return awaited ? CLOCK_DOUBTED : CLOCK_TRUSTED;
}

int clock_poll_timeout(double deadline)
{
    if (deadline == INFINITY) {
        return -1;
    }
    const double milliseconds = ceil((deadline - clock_monotonic()) * 1e3);
    return (int)CLAMP(milliseconds, 0, INT_MAX);
}

void clock_sleep(int fd, double deadline)
{
    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, clock_poll_timeout(deadline));
}

bool clock_await(const atomic_uint *count, unsigned goal, double seconds)
{
    const double end = clock_monotonic() + seconds;
    while (*count < goal && clock_monotonic() < end) {
        poll(NULL, 0, 1);
    }
    return *count >= goal;
}
