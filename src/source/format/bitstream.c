#include "source/format/bitstream.h"

#include <string.h>

enum {
    HOLE_BYTES = 128,
    START_CODE_BYTES = 3,
    H264_TYPE_MASK = 0x1f,
    H264_SEI = 6,     // the first of the unit types that hold no picture
    H264_FILLER = 12, // the last of them
};

enum {
    JPEG_MARK = 0xff,
    JPEG_TABLES = 0xc4,
    JPEG_SCAN = 0xda,
    JPEG_SEGMENT_HEAD_BYTES = 4,
    JPEG_CODE_LENGTHS = 16,
    JPEG_FIRST_AC_TABLE = 0x10,
    JPEG_END_OF_BLOCK = 0,
};

static const uint8_t zeros[HOLE_BYTES];

bool bitstream_has_hole(const uint8_t *bytes, size_t size)
{
    const uint8_t *end = bytes + size;
    const uint8_t *at = bytes;
    while ((at = memmem(at, end - at, zeros, sizeof zeros))) {
        while (at < end && *at == 0) {
            at++;
        }
        if (at < end && *at != 1) {
            return true;
        }
    }
    return false;
}

// Whether the first AC Huffman table gives the all-zero code to "end of block", so that a run of
// zeros is a valid flat area. The standard tables, which cameras use, do not.
static bool zeros_end_block(const uint8_t *tables, size_t size)
{
    for (size_t at = 0; at + 1 + JPEG_CODE_LENGTHS < size;) {
        const uint8_t *counts = tables + at + 1;
        if (tables[at] == JPEG_FIRST_AC_TABLE) {
            return counts[JPEG_CODE_LENGTHS] == JPEG_END_OF_BLOCK;
        }
        at += 1 + JPEG_CODE_LENGTHS;
        for (int i = 0; i < JPEG_CODE_LENGTHS; i++) {
            at += counts[i];
        }
    }
    return false;
}

bool bitstream_jpeg_has_hole(const uint8_t *bytes, size_t size)
{
    size_t at = 2; // after the mark that starts it
    while (at + JPEG_SEGMENT_HEAD_BYTES <= size && bytes[at] == JPEG_MARK) {
        if (bytes[at + 1] == JPEG_SCAN) {
            const uint8_t *end = memmem(bytes + at, size - at, "\xff\xd9", 2);
            if (!end) {
                end = bytes + size;
            }
            return memmem(bytes + at, (size_t)(end - bytes) - at, zeros, sizeof zeros);
        }
        const size_t body = at + JPEG_SEGMENT_HEAD_BYTES;
        const size_t next = at + 2 + (bytes[at + 2] << 8 | bytes[at + 3]);
        if (next < body || next > size ||
            (bytes[at + 1] == JPEG_TABLES && zeros_end_block(bytes + body, next - body))) {
            break;
        }
        at = next;
    }
    return false;
}

bool bitstream_ends_in_zeros(const uint8_t *bytes, size_t size)
{
    return size > 0 && bytes[size - 1] == 0;
}

static bool is_non_picture_unit(uint8_t unit_head)
{
    const int type = unit_head & H264_TYPE_MASK;
    return type >= H264_SEI && type <= H264_FILLER;
}

static bool delimited_units_lack_picture(const uint8_t *at, const uint8_t *end)
{
    bool found = false;
    while ((at = memmem(at, end - at, "\0\0\1", START_CODE_BYTES))) {
        at += START_CODE_BYTES;
        if (at == end || !is_non_picture_unit(*at)) {
            return false;
        }
        found = true;
    }
    return found;
}

bool bitstream_h264_lacks_picture(const uint8_t *bytes, size_t size, int length_bytes)
{
    if (length_bytes == 0) {
        return delimited_units_lack_picture(bytes, bytes + size);
    }
    size_t at = 0;
    while (size - at > (size_t)length_bytes) {
        size_t length = 0;
        for (int i = 0; i < length_bytes; i++) {
            length = length << 8 | bytes[at++];
        }
        if (length > size - at || !is_non_picture_unit(bytes[at])) {
            return false;
        }
        at += length;
    }
    return at == size;
}
