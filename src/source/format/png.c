// PNG, through libpng. Samples are taken as stored: transparency and gamma are ignored.
#include "source/driver.h"
#include "source/format/container.h"

#include <ctype.h>
#include <png.h>
#include <string.h>

enum {
    CHUNK_FRAMING = 12, // a length and a name before the data, and a checksum after it
    CHUNK_NAME = 4,
    // In the first chunk, from the start of the file.
    WIDTH_AT = 16,
    HEIGHT_AT = 20,
    DEPTH_AT = 24,
    COLOUR_TYPE_AT = 25,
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

static void on_error(png_structp png, png_const_charp message)
{
    error_set(png_get_error_ptr(png), EX_DATAERR, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

// Warnings concern colour profiles and other chunks that are not used.
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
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
    png_set_strip_alpha(png);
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
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    struct png_bytes input = {body, body + packet->body};
    png_set_read_fn(png, &input, give_bytes);
    const bool decoded = info ? read_pixels(png, info, &packet->layout, pixels)
                              : error_set(error, EX_OSERR, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return decoded;
}

static bool describe(struct scanner *scanner, struct error *error)
{
    const uint8_t *bytes = scanner->bytes;
    const uint32_t width = png_get_uint_32(bytes + WIDTH_AT);
    const uint32_t height = png_get_uint_32(bytes + HEIGHT_AT);
    if (memcmp(bytes + WIDTH_AT - CHUNK_NAME, "IHDR", CHUNK_NAME) != 0) {
        return error_set(error, EX_DATAERR, "the PNG is damaged: it has no header");
    }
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

static enum scan_status png_scan(struct scanner *scanner, struct error *error)
{
    if (scanner->size < sizeof signature ||
        memcmp(scanner->bytes, signature, sizeof signature) != 0) {
        return scanner_seek(scanner, signature, sizeof signature);
    }
    if (scanner->size <= COLOUR_TYPE_AT) {
        return SCAN_MORE;
    }
    if (!describe(scanner, error)) {
        return SCAN_FAILED;
    }
    size_t *at = &scanner->progress.at;
    *at = MAX(*at, sizeof signature);
    while (*at + CHUNK_FRAMING <= scanner->size) {
        const uint8_t *chunk = scanner->bytes + *at;
        const uint32_t length = png_get_uint_32(chunk);
        if (!is_chunk_name(chunk + 4) ||
            length > scanner->packet.largest_body + CONTAINER_MAX_METADATA) {
            scanner->skip = sizeof signature;
            error_set(error, EX_DATAERR, "the PNG is damaged or cut short");
            return SCAN_CORRUPT;
        }
        if (memcmp(chunk + 4, "IEND", CHUNK_NAME) == 0) {
            scanner->packet.body = *at + CHUNK_FRAMING;
            return SCAN_PACKET;
        }
        *at += CHUNK_FRAMING + length;
    }
    return SCAN_MORE;
}

static bool png_matches(const uint8_t *magic)
{
    return memcmp(magic, signature, sizeof signature) == 0;
}

const struct container png_container = {.matches = png_matches, .scan = png_scan};
