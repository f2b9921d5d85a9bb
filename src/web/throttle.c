#include "web/throttle.h"

#include "base/hash.h"
#include "base/util.h"

#include <math.h>

static const double GUESS_SECONDS = 1, FREE_GUESSES = 10;

// One IPv6 network gives a single machine as many addresses as it likes.
static double *count_of(struct throttle *throttle, const union http_address *client)
{
    const struct in6_addr *v6 = &client->v6.sin6_addr;
    const uint64_t hash =
        client->any.sa_family == AF_INET
            ? hash_bytes(HASH_START, &client->v4.sin_addr, sizeof client->v4.sin_addr)
            : hash_bytes(HASH_START, v6, IN6_IS_ADDR_V4MAPPED(v6) ? sizeof *v6 : sizeof *v6 / 2);
    return &throttle->clear_at[hash % COUNT_OF(throttle->clear_at)];
}

double throttle_reserve(struct throttle *throttle, const union http_address *client, double now,
                        double patience)
{
    double *clear_at = count_of(throttle, client);
    const double start = fmax(*clear_at, now), turn = start - FREE_GUESSES * GUESS_SECONDS;
    if (turn > now + patience) {
        return INFINITY;
    }
    *clear_at = start + GUESS_SECONDS;
    return turn;
}

void throttle_refund(struct throttle *throttle, const union http_address *client)
{
    *count_of(throttle, client) -= GUESS_SECONDS;
}
