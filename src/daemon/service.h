// What the daemon tells systemd. Without systemd, nothing happens.
#pragma once

struct service {
    double heartbeat;      // seconds between signs of life
    double next_heartbeat; // INFINITY with no watchdog
};

struct service service_make(void);
// A sign of life, if one is due. Only the frame loop gives them, so a hung device stops them.
void service_beat(struct service *service, double now);

// Puts off the start timeout and the watchdog for one slow step, such as a compile.
void service_busy(void);
void service_ready(void);
void service_reloading(void);
void service_stopping(void);
// Shown by `systemctl status`.
void service_status(const char *status);
