// What the daemon tells systemd. Without systemd, nothing happens.
#pragma once

struct service {
    double heartbeat;      // seconds between watchdog pings
    double next_heartbeat; // INFINITY with no watchdog
};

struct service service_make(void);
// Pings the watchdog, if that is due. Only the frame loop calls it, so a hung device stops the
// pings.
void service_beat(struct service *service, double now);

// Puts off the start timeout and the watchdog for one slow step, such as a compile.
void service_busy(void);
void service_ready(void);
void service_reloading(void);
void service_stopping(void);
// Shown by `systemctl status`.
void service_status(const char *status);
