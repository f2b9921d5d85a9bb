// The reference file's reader, and the comparison with whatever it accepts.
#include "analyzer/health/compare.h"
#include "base/hash.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct reference reference;
    reference_decode(&reference, data, size);
    if (size != REFERENCE_BYTES) {
        return 0;
    }
    // No mutation gets past the checksum, so mend it.
    static uint8_t bytes[REFERENCE_BYTES];
    const size_t body = size - sizeof(uint64_t);
    const uint64_t checksum = htole64(hash_bytes(HASH_START, data, body));
    memcpy(mempcpy(bytes, data, body), &checksum, sizeof checksum);
    if (reference_decode(&reference, bytes, size)) {
        return 0;
    }
    static struct compare_state state;
    const struct scene scene = reference.recent;
    reference.recent = reference.anchor;
    compare_start(&state, &reference);
    const float similarity = compare_scene(&state, &scene, 0, true).similarity;
    if (!(similarity >= 0 && similarity <= 1)) {
        abort();
    }
    reference_follow(&reference, &scene);
    return 0;
}
