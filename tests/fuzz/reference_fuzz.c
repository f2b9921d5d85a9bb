// The reference file's reader, and the comparison with whatever it accepts.
#include "analyzer/health/evidence.h"
#include "base/hash.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct reference reference;
    reference_decode(&reference, data, size);
    if (size < ENVELOPE_BYTES || size > REFERENCE_MAX_BYTES) {
        return 0;
    }
    // No mutation gets past the checksum, so mend it.
    static uint8_t bytes[REFERENCE_MAX_BYTES];
    const size_t body = size - sizeof(uint64_t);
    const uint64_t checksum = htole64(hash_bytes(HASH_START, data, body));
    memcpy(mempcpy(bytes, data, body), &checksum, sizeof checksum);
    if (reference_decode(&reference, bytes, size)) {
        return 0;
    }
    static struct evidence_memory memory;
    static struct appearance current;
    current = reference.appearances[--reference.count];
    reference.count += reference.count == 0;
    evidence_forget(&memory);
    struct health_evidence evidence = {0};
    for (int time = 0; time < 2; time++) { // the second has a recent picture
        evidence = evidence_weigh(&memory, &reference, &current, &evidence, time);
        if (!(evidence.similarity >= 0 && evidence.similarity <= 1)) {
            abort();
        }
    }
    return 0;
}
