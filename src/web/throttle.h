// Slows guesses at a password. Each network address may guess wrongly a few times at once, and then
// once a second; right guesses cost nothing. Addresses share a few counts, which bounds them all.
#pragma once

#include "web/access.h"

// A zeroed one has seen no guess.
struct throttle {
    double clear_at[64]; // when the delays for the guesses so far will have passed
};

// Counts a guess as wrong. Returns when it may be checked, or INFINITY, and then counts nothing, if
// that is over `max_wait` seconds away.
double throttle_reserve(struct throttle *throttle, const union http_address *client, double now,
                        double max_wait);
// The guess was right after all.
void throttle_refund(struct throttle *throttle, const union http_address *client);
