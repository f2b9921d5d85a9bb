#include "source/format/jpeg_parser.h"

#include "base/util.h"
#include "source/format/exif.h"

#include <string.h>

enum marker {
    SOF_FIRST = 0xc0,
    DHT = 0xc4,
    DAC = 0xcc,
    SOF_LAST = 0xcf,
    RST_FIRST = 0xd0,
    RST_LAST = 0xd7,
    SOI = 0xd8,
    EOI = 0xd9,
    SOS = 0xda,
    APP0 = 0xe0,
    APP1 = 0xe1,
    APP2 = 0xe2,
    PREFIX = 0xff,
};

enum { FIRST_SEGMENT_DATA = 6 }; // after the start marker, a marker and a length
enum { EXIF_AT = 6 };            // in its segment

const uint8_t jpeg_magic[3] = {PREFIX, SOI, PREFIX};

static int big_endian(const uint8_t *bytes)
{
    return bytes[0] << 8 | bytes[1];
}

static bool is_marker(const uint8_t *bytes)
{
    return bytes[0] == PREFIX && bytes[1] >= SOF_FIRST;
}

static void note_segment(struct jpeg_parser *parser, int marker, const uint8_t *data, int size)
{
    if (marker == DHT) {
        parser->has_tables = true;
    } else if (marker <= SOF_LAST && marker != DAC && size >= 5) {
        parser->height = big_endian(data + 1);
        parser->width = big_endian(data + 3);
    } else if (marker == SOS) {
        parser->has_scan = true;
    } else if (marker == APP1 && size >= EXIF_AT && memcmp(data, "Exif", 5) == 0) {
        parser->orientation = exif_orientation(data + EXIF_AT, size - EXIF_AT);
    } else if (marker == APP2 && size >= 4 && memcmp(data, "MPF", 4) == 0) {
        parser->has_attachments = true;
    }
}

// A truncated segment swallows the start of the next picture, so this looks for one inside the last
// segment. If no marker follows the segment, any JPEG start counts as proof. If a marker does
// follow, which can happen by chance, the start must have the same first bytes as this picture, and
// segments that may hold a thumbnail are not searched.
static bool find_swallowed_picture(struct jpeg_parser *parser, const uint8_t *bytes, size_t size)
{
    const bool aligned = is_marker(bytes + parser->at);
    if (aligned && bytes[parser->segment + 1] > APP0) {
        return false;
    }
    const size_t length = aligned ? FIRST_SEGMENT_DATA : sizeof jpeg_magic;
    const size_t end = MIN(parser->at + length - 1, size);
    const uint8_t *next = memmem(bytes + parser->segment, end - parser->segment, bytes, length);
    if (next) {
        parser->at = next - bytes;
    }
    return next != NULL;
}

enum jpeg_status jpeg_parse(struct jpeg_parser *parser, const uint8_t *bytes, size_t size)
{
    parser->at = MAX(parser->at, 2);
    while (parser->at + 2 <= size) {
        const uint8_t *here = bytes + parser->at;
        if (parser->segment && find_swallowed_picture(parser, bytes, size)) {
            return JPEG_CUT;
        }
        parser->segment = 0;
        const int marker = here[1];
        if (!is_marker(here) || marker == PREFIX || (marker >= RST_FIRST && marker <= RST_LAST)) {
            const uint8_t *next = memchr(here + 1, PREFIX, size - parser->at - 1);
            parser->at = next ? (size_t)(next - bytes) : size;
            continue;
        }
        if (marker == SOI) {
            return JPEG_CUT;
        }
        if (marker == EOI) {
            parser->at += 2;
            return parser->has_scan ? JPEG_WHOLE : JPEG_CUT;
        }
        if (parser->at + 5 <= size && memcmp(here + 2, jpeg_magic, sizeof jpeg_magic) == 0) {
            parser->at += 2; // the next picture starts where this segment's length should be
            return JPEG_CUT;
        }
        if (parser->at + 4 > size || parser->at + 2 + big_endian(here + 2) > size) {
            break;
        }
        const int length = MAX(big_endian(here + 2), 2);
        note_segment(parser, marker, here + 4, length - 2);
        parser->segment = parser->at;
        parser->at += 2 + length;
    }
    return JPEG_MORE;
}

bool jpeg_parse_frame(struct jpeg_parser *parser, const uint8_t *bytes, size_t size)
{
    *parser = (struct jpeg_parser){0};
    if (size < sizeof jpeg_magic || memcmp(bytes, jpeg_magic, sizeof jpeg_magic) != 0) {
        return false;
    }
    const enum jpeg_status status = jpeg_parse(parser, bytes, size);
    if (status != JPEG_MORE) {
        return status == JPEG_WHOLE;
    }
    // Zeros that pad the buffer would decode as if they were the rest of the picture.
    parser->at = size;
    while (parser->at > FIRST_SEGMENT_DATA && memcmp(bytes + parser->at - 3, "\0\0\0", 3) == 0) {
        parser->at--;
    }
    return parser->has_scan;
}
