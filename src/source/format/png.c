// PNG, through libpng. What is transparent is laid on white, and gamma is ignored.
#include "base/png_reader.h"
#include "source/driver.h"
#include "source/format/container.h"
#include "source/format/exif.h"

#include <ctype.h>
#include <string.h>

static const uint32_t crc32_polynomial = 0xedb88320; // with its bits reversed

enum {
    CHUNK_FRAMING = 12, // a length and a name before the data, and a checksum after it
    CHUNK_NAME = 4,
    // In the first chunk, from the start of the file.
    WIDTH_AT = 16,
    HEIGHT_AT = 20,
    DEPTH_AT = 24,
    COLOUR_TYPE_AT = 25,
    CHECKSUM_AT = 29,
};

static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};

struct png_bytes {
    const uint8_t *at, *end;
};

static void give_bytes(png_structp png, png_bytep to, size_t count)
{
    struct png_bytes *input = png_get_io_ptr(png);
    if (count > (size_t)(input->end - input->at)) {
        png_error(png, "it is cut short");
    }
    memcpy(to, input->at, count);
    input->at += count;
}

static bool read_pixels(png_structp png, png_infop info, const struct layout *layout,
                        uint8_t *pixels)
{
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    png_set_expand(png);
    const png_uint_16 white = layout->white;
    png_set_background(png, &(png_color_16){0, white, white, white, white},
                       PNG_BACKGROUND_GAMMA_SCREEN, 0, 1);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t stride = layout->components[0].stride;
    if (png_get_rowbytes(png, info) != stride) {
        png_error(png, "its rows do not match its header");
    }
    for (int row = 0; row < passes * layout->height; row++) {
        png_read_row(png, pixels + row % layout->height * stride, NULL);
    }
    png_read_end(png, NULL);
    return true;
}

static bool decode(const struct packet *packet, struct jpeg *jpeg, const uint8_t *body,
                   uint8_t *pixels, struct error *error)
{
    (void)jpeg;
    png_structp png = png_reader_create(error);
    png_infop info = png_create_info_struct(png);
    struct png_bytes input = {body, body + packet->body};
    png_set_read_fn(png, &input, give_bytes);
    bool decoded = false;
    if (!info) {
        error_set(error, EX_OSERR, "out of memory");
    } else if (read_pixels(png, info, &packet->layout, pixels)) {
        decoded = true;
    } else {
        error_prefix(error, "the PNG is damaged");
    }
    png_destroy_read_struct(&png, &info, NULL);
    return decoded;
}

// libpng checks the header's CRC only while decoding, after memory has been planned for its size.
static bool has_valid_header(const uint8_t *bytes)
{
    uint32_t crc = UINT32_MAX;
    for (int at = WIDTH_AT - CHUNK_NAME; at < CHECKSUM_AT; at++) {
        crc ^= bytes[at];
        for (int bit = 0; bit < 8; bit++) {
            const bool carry = crc & 1;
            crc >>= 1;
            if (carry) {
                crc ^= crc32_polynomial;
            }
        }
    }
    return ~crc == png_get_uint_32(bytes + CHECKSUM_AT) &&
           memcmp(bytes + WIDTH_AT - CHUNK_NAME, "IHDR", CHUNK_NAME) == 0;
}

static bool describe(struct scanner *scanner, struct error *error)
{
    const uint8_t *bytes = scanner->bytes;
    const uint32_t width = png_get_uint_32(bytes + WIDTH_AT);
    const uint32_t height = png_get_uint_32(bytes + HEIGHT_AT);
    if (!source_check_size(width, height, error)) {
        return false;
    }
    const bool colour = bytes[COLOUR_TYPE_AT] & PNG_COLOR_MASK_COLOR;
    struct pixel_format format = *pixel_format_named(colour ? "RGB24" : "GREY");
    format.bits = bytes[DEPTH_AT] == 16 ? 16 : 8;
    scanner->format = "PNG";
    scanner->packet = packet_plain(&format, (int)width, (int)height, 0, true);
    scanner->packet.decode = decode;
    scanner->packet.largest_body *= 2; // alpha is stored too
    return true;
}

static bool is_chunk_name(const uint8_t *name)
{
    return isalpha(name[0]) && isalpha(name[1]) && isalpha(name[2]) && isalpha(name[3]);
}

// A chunk whose stated length is too great runs into the next picture, which shows as a PNG
// signature inside it. Only a private chunk may really contain a PNG.
static bool swallows_picture(struct scanner *scanner, const uint8_t *name, size_t end)
{
    union scan_progress *progress = &scanner->progress;
    const size_t from = MAX(progress->searched, progress->at);
    end = MIN(end + sizeof signature, scanner->size);
    progress->searched = end - (sizeof signature - 1);
    return isupper(name[1]) && end > from &&
           memmem(scanner->bytes + from, end - from, signature, sizeof signature);
}

static enum scan_status damaged(struct scanner *scanner, struct error *error)
{
    scanner->skip = sizeof signature;
    error_set(error, EX_DATAERR, "the PNG is damaged or cut short");
    return SCAN_CORRUPT;
}

static enum scan_status scan_chunks(struct scanner *scanner, struct error *error)
{
    union scan_progress *progress = &scanner->progress;
    progress->at = MAX(progress->at, sizeof signature);
    while (progress->at + CHUNK_FRAMING <= scanner->size) {
        const uint8_t *name = scanner->bytes + progress->at + 4;
        const uint32_t length = png_get_uint_32(name - 4);
        const size_t end = progress->at + CHUNK_FRAMING + length;
        if (memcmp(name, "IEND", CHUNK_NAME) == 0) {
            scanner->packet.body = progress->at + CHUNK_FRAMING;
            scanner->packet.layout.orientation = progress->orientation;
            return SCAN_PACKET;
        }
        if (!is_chunk_name(name) ||
            length > scanner->packet.largest_body + CONTAINER_MAX_METADATA ||
            swallows_picture(scanner, name, end)) {
            return damaged(scanner, error);
        }
        if (end > scanner->size) {
            break;
        }
        if (memcmp(name, "eXIf", CHUNK_NAME) == 0) {
            progress->orientation = exif_orientation(name + CHUNK_NAME, length);
        }
        progress->at = end;
    }
    if (scanner->ended) {
        return damaged(scanner, error);
    }
    return SCAN_MORE;
}

static enum scan_status png_scan(struct scanner *scanner, struct error *error)
{
    if (scanner->size < sizeof signature ||
        memcmp(scanner->bytes, signature, sizeof signature) != 0) {
        return scanner_seek(scanner, signature, sizeof signature);
    }
    if (scanner->size < CHECKSUM_AT + sizeof(uint32_t)) {
        return SCAN_MORE;
    }
    if (!has_valid_header(scanner->bytes)) {
        return damaged(scanner, error);
    }
    if (!describe(scanner, error)) {
        return SCAN_FAILED;
    }
    return scan_chunks(scanner, error);
}

static bool png_matches(const uint8_t *magic)
{
    return memcmp(magic, signature, sizeof signature) == 0;
}

const struct container png_container = {.matches = png_matches, .scan = png_scan};
