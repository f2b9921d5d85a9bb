#include "web/throttle.h"

#include "base/hash.h"
#include "base/util.h"

#include <math.h>

static const double GUESS_SECONDS = 1; // the delay that each wrong guess adds
static const double FREE_GUESSES = 10; // wrong guesses before any delay
enum { IPV6_PREFIX_BYTES = 8 };

// IPv6 clients are counted by their /64 prefix, since one machine can use any address in it.
static double *count_of(struct throttle *throttle, const union http_address *client)
{
    const struct in6_addr *v6 = &client->v6.sin6_addr;
    uint64_t hash;
    if (client->any.sa_family == AF_INET) {
        hash = hash_bytes(HASH_START, &client->v4.sin_addr, sizeof client->v4.sin_addr);
    } else if (IN6_IS_ADDR_V4MAPPED(v6)) {
        hash = hash_bytes(HASH_START, v6, sizeof *v6);
    } else {
        hash = hash_bytes(HASH_START, v6, IPV6_PREFIX_BYTES);
    }
    return &throttle->clear_at[hash % COUNT_OF(throttle->clear_at)];
}

double throttle_reserve(struct throttle *throttle, const union http_address *client, double now,
                        double max_wait)
{
    double *clear_at = count_of(throttle, client);
    const double start = fmax(*clear_at, now), turn = start - FREE_GUESSES * GUESS_SECONDS;
    if (turn > now + max_wait) {
        return INFINITY;
    }
    *clear_at = start + GUESS_SECONDS;
    return turn;
}

void throttle_refund(struct throttle *throttle, const union http_address *client)
{
    *count_of(throttle, client) -= GUESS_SECONDS;
}
