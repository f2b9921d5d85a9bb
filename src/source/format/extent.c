#include "source/format/extent.h"

#include "base/util.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    HEAD_BYTES = 16, // enough for any element here
    BOX_HEAD_BYTES = 8,
    RIFF_HEAD_BYTES = 8,
    EBML_ID_BYTES = 4,
    FLV_TAG_HEAD_BYTES = 11,
    FLV_TAG_TAIL_BYTES = 4,
    TS_PACKET_BYTES = 188,
    TS_SYNC = 0x47,
    TS_PROBE_PACKETS = 4,
};

#define EBML_HEADER_ID "\x1a\x45\xdf\xa3"
#define EBML_SEGMENT_ID "\x18\x53\x80\x67"

struct head {
    uint8_t bytes[HEAD_BYTES]; // padded with zeros
};

static struct head read_head(FILE *file, uint64_t at)
{
    struct head head = {0};
    if (fseeko(file, (off_t)at, SEEK_SET) == 0 && fread(head.bytes, 1, HEAD_BYTES, file) == 0) {
        clearerr(file);
    }
    return head;
}

static uint64_t big_endian(const uint8_t *bytes, int length)
{
    uint64_t number = 0;
    for (int i = 0; i < length; i++) {
        number = number << 8 | bytes[i];
    }
    return number;
}

static bool is(const uint8_t *bytes, const char *name)
{
    return memcmp(bytes, name, strlen(name)) == 0;
}

static bool is_known_box(const uint8_t *type)
{
    static const char *const types[] = {"ftyp", "styp", "moov", "moof", "mdat", "sidx",
                                        "mfra", "meta", "free", "wide", "uuid"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (is(type, types[i])) {
            return true;
        }
    }
    return false;
}

// Whether the boxes inside a fragment's header ("moof"), and those inside each of its tracks, have
// valid lengths.
static bool is_valid_fragment(FILE *file, uint64_t at, uint64_t end)
{
    while (at + BOX_HEAD_BYTES <= end) {
        const struct head head = read_head(file, at);
        const uint64_t length = big_endian(head.bytes, 4);
        if (length < BOX_HEAD_BYTES || length > end - at || head.bytes[7] == 0) {
            return false;
        }
        if (is(head.bytes + 4, "traf")) {
            at += BOX_HEAD_BYTES; // go into the track's own boxes
        } else {
            at += length;
        }
    }
    return true;
}

static enum extent check_mp4(FILE *file, uint64_t size)
{
    bool indexed = false;
    // True from the first fragment until the fragment index ("mfra"), which comes last.
    bool in_fragments = false;
    bool awaits_data = false;
    for (uint64_t at = 0; at < size;) {
        const struct head head = read_head(file, at);
        const uint8_t *type = head.bytes + 4;
        uint64_t length = big_endian(head.bytes, 4);
        if (length == 1) {
            length = big_endian(head.bytes + BOX_HEAD_BYTES, 8);
        } else if (length == 0 && is_known_box(type)) {
            length = size - at;
        }
        const bool overruns = length > size - at || size - at < BOX_HEAD_BYTES;
        if (overruns && (is_known_box(type) || in_fragments)) {
            return EXTENT_CUT;
        }
        if (overruns || length < BOX_HEAD_BYTES || type[3] == 0) {
            if (in_fragments) {
                return EXTENT_BROKEN;
            }
            break; // cameras append data of their own
        }
        if (is(type, "moof")) {
            if (!is_valid_fragment(file, at + BOX_HEAD_BYTES, at + length)) {
                return EXTENT_BROKEN;
            }
            in_fragments = awaits_data = true;
        } else if (is(type, "mfra")) {
            in_fragments = false;
        } else if (is(type, "mdat")) {
            awaits_data = false;
        } else if (is(type, "moov") || is(type, "meta")) {
            indexed = true;
        }
        at += length;
    }
    if (!indexed || awaits_data) {
        return EXTENT_CUT;
    }
    return EXTENT_WHOLE;
}

static enum extent check_matroska(FILE *file, uint64_t size)
{
    for (uint64_t at = 0; at < size;) {
        const struct head head = read_head(file, at);
        const uint8_t *number = head.bytes + EBML_ID_BYTES;
        if (!is(head.bytes, EBML_HEADER_ID) && !is(head.bytes, EBML_SEGMENT_ID)) {
            break;
        }
        // The first bit that is set says how many bytes the length has, at seven bits each.
        int digits = 1;
        while (digits < 8 && !(number[0] & 0x80 >> (digits - 1))) {
            digits++;
        }
        const uint64_t all_ones = (UINT64_C(1) << 7 * digits) - 1;
        const uint64_t length = big_endian(number, digits) & all_ones;
        if (length == all_ones) {
            break; // it was written as a stream, with no length
        }
        at += EBML_ID_BYTES + digits + length;
        if (at > size) {
            return EXTENT_CUT;
        }
    }
    return EXTENT_WHOLE;
}

static enum extent check_riff(FILE *file, uint64_t size)
{
    for (uint64_t at = 0; at < size;) {
        const struct head head = read_head(file, at);
        const uint8_t reversed[] = {head.bytes[7], head.bytes[6], head.bytes[5], head.bytes[4]};
        const uint64_t length = big_endian(reversed, 4);
        if (!is(head.bytes, "RIFF") || length == UINT32_MAX) {
            break; // a file that was written as a stream has no length
        }
        // Some writers count the head in the length, so its bytes may be missing.
        if (length > size - at) {
            return EXTENT_CUT;
        }
        at += RIFF_HEAD_BYTES + length + length % 2;
    }
    return EXTENT_WHOLE;
}

// The file's size as the metadata in the first tag states it, or 0.
static double stated_flv_size(FILE *file)
{
    // The string's terminator doubles as AMF's type byte for a number.
    static const char key[] = "\0\10filesize";
    uint8_t start[4 * KIB];
    if (fseeko(file, 0, SEEK_SET) != 0) {
        return 0;
    }
    const size_t count = fread(start, 1, sizeof start, file);
    const uint8_t *found = memmem(start, count, key, sizeof key);
    double stated = 0;
    if (found && found + sizeof key + sizeof stated <= start + count) {
        const uint64_t bits = big_endian(found + sizeof key, sizeof stated);
        memcpy(&stated, &bits, sizeof stated);
    }
    return stated;
}

static enum extent check_flv(FILE *file, uint64_t size)
{
    if (stated_flv_size(file) > (double)size) {
        return EXTENT_CUT;
    }
    for (uint64_t at = 0; at < size; at += FLV_TAG_TAIL_BYTES) {
        const struct head head = read_head(file, at);
        if (is(head.bytes, "FLV")) {
            at += big_endian(head.bytes + 5, 4);
        } else if (head.bytes[0] == 0) {
            return EXTENT_BROKEN;
        } else {
            at += FLV_TAG_HEAD_BYTES + big_endian(head.bytes + 1, 3);
        }
        if (at > size) {
            return EXTENT_CUT;
        }
    }
    return EXTENT_WHOLE;
}

static enum extent check_transport_stream(FILE *file, uint64_t size)
{
    // Camcorders put four bytes of time before each packet.
    for (int prefix = 0; prefix <= 4; prefix += 4) {
        const uint64_t stride = prefix + TS_PACKET_BYTES;
        int synced = 0;
        while (synced < TS_PROBE_PACKETS &&
               read_head(file, synced * stride).bytes[prefix] == TS_SYNC) {
            synced++;
        }
        if (synced == TS_PROBE_PACKETS) {
            const bool ends_well =
                read_head(file, size - MIN(size, stride)).bytes[prefix] == TS_SYNC;
            if (!ends_well || size % stride != 0) {
                return EXTENT_CUT;
            }
            return EXTENT_WHOLE;
        }
    }
    return EXTENT_UNKNOWN;
}

enum extent extent_check(FILE *file)
{
    if (fseeko(file, 0, SEEK_END) != 0) {
        return EXTENT_UNKNOWN;
    }
    const off_t size = ftello(file);
    if (size <= 0) {
        return EXTENT_UNKNOWN;
    }
    const struct head head = read_head(file, 0);
    if (is_known_box(head.bytes + 4)) {
        return check_mp4(file, size);
    }
    if (is(head.bytes, EBML_HEADER_ID)) {
        return check_matroska(file, size);
    }
    if (is(head.bytes, "RIFF")) {
        return check_riff(file, size);
    }
    if (is(head.bytes, "FLV")) {
        return check_flv(file, size);
    }
    return check_transport_stream(file, size);
}
