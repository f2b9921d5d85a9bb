#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// Seconds on a clock that never jumps. Use it for every delay, interval and timeout.
double clock_monotonic(void);
// The same, but including the time for which the machine was suspended.
double clock_since_boot(void);
// Seconds since 1970. Use it only for the timestamps of what is published.
double clock_unix(void);
// The same, or NAN while the wall clock is plainly wrong.
double clock_unix_if_set(void);
// How far the wall clock can be trusted. It is unset if it is plainly wrong, and doubted if
// systemd's time service has yet to set it.
enum clock_trust { CLOCK_UNSET, CLOCK_DOUBTED, CLOCK_TRUSTED };
enum clock_trust clock_trust(void);
// Sleeps until `fd`, which may be -1, is readable or a monotonic deadline passes.
void clock_sleep(int fd, double deadline);
// Waits at most `seconds` for another thread to count up to `goal`, and returns whether it has.
bool clock_await(const atomic_uint *count, unsigned goal, double seconds);
// The timeout for poll() that ends no sooner than a monotonic deadline; -1 for INFINITY.
int clock_poll_timeout(double deadline);
