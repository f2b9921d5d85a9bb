#pragma once

#include "base/clock.h"
#include "base/hash.h"

#include <sys/auxv.h>

// Differs between calls and between boards; not for secrets. It starts from the bytes that the
// kernel gives each process, since getrandom() waits for entropy on a board that has just booted.
static inline uint64_t random_number(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval() returns addresses as integers
    const void *seed = (const void *)getauxval(AT_RANDOM);
    enum { SEED_BYTES = 16 };
    const double now = clock_monotonic() + clock_unix();
    return hash_bytes(hash_bytes(HASH_START, &now, sizeof now), seed, SEED_BYTES);
}
