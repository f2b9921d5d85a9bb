#pragma once

// Seconds that never step: for every delay, cadence and timeout.
double clock_monotonic(void);
// Seconds since 1970: only to label what is published.
double clock_unix(void);
// Sleeps until `fd`, which may be -1, is readable or a monotonic deadline passes.
void clock_sleep(int fd, double deadline);
// The timeout for poll() that ends no sooner than a monotonic deadline; -1 for INFINITY.
int clock_poll_timeout(double deadline);
