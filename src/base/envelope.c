#include "base/envelope.h"

#include "base/hash.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

size_t envelope_seal(const struct envelope *envelope, uint8_t *file, size_t payload_size)
{
    const uint32_t version = htole32(envelope->version);
    memcpy(mempcpy(file, envelope->magic, sizeof envelope->magic), &version, sizeof version);
    const uint64_t checksum = htole64(hash_bytes(HASH_START, file, ENVELOPE_HEAD + payload_size));
    memcpy(file + ENVELOPE_HEAD + payload_size, &checksum, sizeof checksum);
    return ENVELOPE_BYTES + payload_size;
}

const char *envelope_check(const struct envelope *envelope, const uint8_t *file, size_t size)
{
    if (size < ENVELOPE_BYTES || memcmp(file, envelope->magic, sizeof envelope->magic) != 0) {
        return "it is damaged, or another kind of file";
    }
    const uint32_t version = htole32(envelope->version);
    if (memcmp(file + sizeof envelope->magic, &version, sizeof version) != 0) {
        return "it is damaged, or from a later version of camstat";
    }
    const uint64_t checksum = htole64(hash_bytes(HASH_START, file, size - sizeof checksum));
    if (memcmp(file + size - sizeof checksum, &checksum, sizeof checksum) != 0) {
        return "it is damaged: its checksum is wrong";
    }
    return NULL;
}
