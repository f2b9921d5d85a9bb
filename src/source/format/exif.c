#include "source/format/exif.h"

#include "base/util.h"

#include <string.h>

enum {
    HEADER_BYTES = 8,
    ENTRY_BYTES = 12,
    VALUE_AT = 8,
    ORIENTATION_TAG = 0x0112,
};

static const struct frame_orientation orientations[] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
    [5] = {true, false, false}, [6] = {true, true, false}, [7] = {true, true, true},
    [8] = {true, false, true},
};

static uint32_t number_at(const uint8_t *bytes, size_t at, int length)
{
    const bool big_endian = bytes[0] == 'M';
    uint32_t number = 0;
    for (int i = 0; i < length; i++) {
        number = number << 8 | bytes[at + (big_endian ? i : length - 1 - i)];
    }
    return number;
}

struct frame_orientation exif_orientation(const uint8_t *bytes, size_t size)
{
    if (size < HEADER_BYTES) {
        return (struct frame_orientation){0};
    }
    size_t at = number_at(bytes, 4, 4);
    if (at >= size || size - at < 2) {
        return (struct frame_orientation){0};
    }
    uint32_t entries = number_at(bytes, at, 2);
    for (at += 2; entries > 0 && at + ENTRY_BYTES <= size; entries--, at += ENTRY_BYTES) {
        const uint32_t value = number_at(bytes, at + VALUE_AT, 2);
        if (number_at(bytes, at, 2) == ORIENTATION_TAG && value < COUNT_OF(orientations)) {
            return orientations[value];
        }
    }
    return (struct frame_orientation){0};
}

struct frame_orientation exif_orientation_of_webp(const uint8_t *bytes, size_t size)
{
    enum { FIRST_CHUNK_AT = 12, CHUNK_HEAD_BYTES = 8 };
    static const char jpeg_prefix[] = "Exif\0"; // which some writers keep
    for (size_t at = FIRST_CHUNK_AT; at + CHUNK_HEAD_BYTES <= size;) {
        const uint8_t *chunk = bytes + at;
        at += CHUNK_HEAD_BYTES;
        // The file starts with "RIFF", and so is read as little-endian.
        const size_t length = MIN(number_at(bytes, at - 4, 4), size - at);
        if (memcmp(chunk, "EXIF", 4) == 0) {
            const bool prefixed = length >= sizeof jpeg_prefix &&
                                  memcmp(bytes + at, jpeg_prefix, sizeof jpeg_prefix) == 0;
            const size_t skip = prefixed ? sizeof jpeg_prefix : 0;
            return exif_orientation(bytes + at + skip, length - skip);
        }
        at += length + length % 2;
    }
    return (struct frame_orientation){0};
}
