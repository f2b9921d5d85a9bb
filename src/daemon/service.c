#include "daemon/service.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <systemd/sd-daemon.h>

static const double MICROSECONDS_PER_SECOND = 1e6;
static const double HEARTBEATS_PER_TIMEOUT = 4;

struct service service_make(void)
{
    uint64_t microseconds = 0;
    if (sd_watchdog_enabled(0, &microseconds) <= 0) {
        return (struct service){.next_heartbeat = INFINITY};
    }
    return (struct service){.heartbeat = (double)microseconds / MICROSECONDS_PER_SECOND /
                                         HEARTBEATS_PER_TIMEOUT};
}

void service_beat(struct service *service, double now)
{
    if (now >= service->next_heartbeat) {
        service->next_heartbeat = now + service->heartbeat;
        sd_notify(0, "WATCHDOG=1");
    }
}

void service_busy(void)
{
    sd_notify(0, "EXTEND_TIMEOUT_USEC=600000000"); // ten minutes
}

void service_ready(void)
{
    sd_notify(0, "READY=1");
}

void service_reloading(void)
{
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%.0f", clock_monotonic() * MICROSECONDS_PER_SECOND);
}

void service_stopping(void)
{
    sd_notify(0, "STOPPING=1");
}

void service_status(const char *status)
{
    char message[512];
    snprintf(message, sizeof message, "STATUS=%.400s", status);
    text_blank_controls(message);
    sd_notify(0, message);
}
