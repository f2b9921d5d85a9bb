#pragma once

// Seconds that never step: for every delay, cadence and timeout.
double clock_monotonic(void);
// Seconds since 1970: only to label what is published.
double clock_unix(void);
// The timeout for poll() that ends no sooner than a monotonic deadline; -1 for INFINITY.
int clock_poll_timeout(double deadline);
