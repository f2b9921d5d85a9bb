// JPEG pictures, one or many. What lies between them, such as HTTP's part headers, is passed over.
#include "source/driver.h"
#include "source/format/container.h"

#include <ctype.h>
#include <endian.h>
#include <string.h>

// Two bytes for each of three samples is libturbojpeg's own bound.
enum { WORST_PIXEL_BYTES = 6 };
enum { BOX_HEAD_BYTES = 8 }; // in an MP4: a length and a name

static bool decode(const struct packet *packet, struct jpeg *jpeg, const uint8_t *body,
                   uint8_t *pixels, struct error *error)
{
    return jpeg_decode(jpeg, body, packet->body, packet->has_tables, &packet->layout, pixels,
                       error);
}

// The length of the MP4 box that starts here, or 0 if none does.
static size_t box_length(const uint8_t *bytes)
{
    uint32_t length;
    memcpy(&length, bytes, sizeof length);
    length = be32toh(length);
    const bool named =
        isalnum(bytes[4]) && isalnum(bytes[5]) && isalnum(bytes[6]) && bytes[0] != 0xff;
    if (!named) {
        return 0;
    }
    // A length shorter than the head means a 64-bit length, or a box that runs to the end.
    if (length < BOX_HEAD_BYTES) {
        return SIZE_MAX;
    }
    return length;
}

// A phone's motion photograph has an MP4 video after it, whose bytes can look like a JPEG's start.
static enum scan_status pass_video(struct scanner *scanner)
{
    if (scanner->box_left == 0 && scanner->size < BOX_HEAD_BYTES && !scanner->ended) {
        return SCAN_MORE;
    }
    if (scanner->box_left == 0 && scanner->size >= BOX_HEAD_BYTES) {
        scanner->box_left = box_length(scanner->bytes);
    }
    scanner->skip = MIN(scanner->box_left, scanner->size);
    scanner->box_left -= scanner->skip;
    scanner->in_video = scanner->skip > 0;
    return SCAN_SKIP;
}

static enum scan_status pass_gap(struct scanner *scanner)
{
    const enum scan_status status = scanner_seek(scanner, jpeg_magic, sizeof jpeg_magic);
    const size_t gap = scanner->skip;
    for (size_t at = 0; at + BOX_HEAD_BYTES <= gap; at++) {
        if (memcmp(scanner->bytes + at, "\0\0\0", 3) == 0 &&
            memcmp(scanner->bytes + at + 4, "ftyp", 4) == 0) {
            scanner->skip = at;
            scanner->in_video = true;
            return SCAN_SKIP;
        }
    }
    if (gap == scanner->size && !scanner->ended) { // its last bytes may start a box
        scanner->skip = gap - MIN(gap, BOX_HEAD_BYTES - 1);
        if (scanner->skip == 0) {
            return SCAN_MORE;
        }
        return SCAN_SKIP;
    }
    return status;
}

static enum scan_status mjpeg_scan(struct scanner *scanner, struct error *error)
{
    if (scanner->in_video) {
        return pass_video(scanner);
    }
    if (scanner->size < sizeof jpeg_magic ||
        memcmp(scanner->bytes, jpeg_magic, sizeof jpeg_magic) != 0) {
        return pass_gap(scanner);
    }
    struct jpeg_parser *parser = &scanner->progress.jpeg;
    const enum jpeg_status status = jpeg_parse(parser, scanner->bytes, scanner->size);
    scanner->skip = parser->at;
    if (status == JPEG_CUT) {
        error_set(error, EX_DATAERR, "a JPEG frame is cut short");
        return SCAN_CORRUPT;
    }
    if (parser->width > 0 && !source_check_size(parser->width, parser->height, error)) {
        return SCAN_FAILED;
    }
    struct packet *packet = &scanner->packet;
    *packet = (struct packet){
        .body = parser->at,
        .decode = decode,
        .largest_body = (size_t)parser->width * parser->height * WORST_PIXEL_BYTES,
        .has_tables = parser->has_tables,
        .last = parser->has_attachments,
    };
    if (status == JPEG_MORE) {
        return SCAN_MORE;
    }
    if (!jpeg_describe(&scanner->jpeg, scanner->bytes, packet->body, scanner->request->colour,
                       &packet->layout, error)) {
        return SCAN_CORRUPT;
    }
    packet->layout.orientation = parser->orientation;
    scanner->format = "MJPEG";
    return SCAN_PACKET;
}

static bool mjpeg_matches(const uint8_t *magic)
{
    return memcmp(magic, jpeg_magic, sizeof jpeg_magic) == 0;
}

const struct container mjpeg_container = {
    .matches = mjpeg_matches,
    .short_magic = true,
    .scan = mjpeg_scan,
};
