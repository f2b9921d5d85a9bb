// JPEG pictures, one or many. What lies between them, such as HTTP's part headers, is passed over.
#include "source/driver.h"
#include "source/format/container.h"

#include <string.h>

// Two bytes for each of three samples is libturbojpeg's own bound.
enum { WORST_PIXEL_BYTES = 6 };

static bool decode(const struct packet *packet, struct jpeg *jpeg, const uint8_t *body,
                   uint8_t *pixels, struct error *error)
{
    return jpeg_decode(jpeg, body, packet->body, packet->has_tables, &packet->layout, pixels,
                       error);
}

static enum scan_status mjpeg_scan(struct scanner *scanner, struct error *error)
{
    if (scanner->size < sizeof jpeg_magic ||
        memcmp(scanner->bytes, jpeg_magic, sizeof jpeg_magic) != 0) {
        return scanner_seek(scanner, jpeg_magic, sizeof jpeg_magic);
    }
    struct jpeg_parser *parser = &scanner->progress.jpeg;
    const enum jpeg_status status = jpeg_parse(parser, scanner->bytes, scanner->size);
    scanner->skip = parser->at;
    if (status == JPEG_CUT) {
        error_set(error, EX_DATAERR, "a JPEG frame is cut short");
        return SCAN_CORRUPT;
    }
    if (parser->width > 0 && !source_check_size(parser->width, parser->height, error)) {
        // After good frames, a wild size is damage to this one.
        return scanner->format ? SCAN_CORRUPT : SCAN_FAILED;
    }
    struct packet *packet = &scanner->packet;
    *packet = (struct packet){
        .body = parser->at,
        .decode = decode,
        .largest_body =
            parser->width > 0 ? (size_t)parser->width * parser->height * WORST_PIXEL_BYTES : 0,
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
