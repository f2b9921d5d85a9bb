// The header and checksum around every whole file that camstat stores: 8 bytes of magic, a 4-byte
// version, the payload, and an 8-byte hash_bytes() of all that comes before it. Numbers are
// little-endian.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ENVELOPE_HEAD = 12, ENVELOPE_BYTES = ENVELOPE_HEAD + 8 };

struct envelope {
    char magic[8];
    uint32_t version;
};

// Completes a file whose payload is at ENVELOPE_HEAD. Returns the file's size.
size_t envelope_seal(const struct envelope *envelope, uint8_t *file, size_t payload_size);
// Returns NULL if the file is whole and of this kind and version, or else what is wrong with it.
const char *envelope_check(const struct envelope *envelope, const uint8_t *file, size_t size);
