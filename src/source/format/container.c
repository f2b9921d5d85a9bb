#include "source/format/container.h"

#include <endian.h>
#include <string.h>

_Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "V4L2 and Y4M samples are used as they are");

struct packet packet_plain(const struct pixel_format *format, int width, int height, int stride,
                           bool colour)
{
    const struct pixel_planes planes = pixel_format_planes(format, width, height, stride);
    const struct layout layout = pixel_format_layout(format, width, height, &planes, colour);
    return (struct packet){
        .layout = layout,
        .body = layout.bytes,
        .tail = planes.bytes - layout.bytes,
        .largest_body = layout.bytes,
    };
}

static void swap_bytes(const struct layout *layout, void *pixels)
{
    if (layout->sample == SAMPLE_U16) {
        uint16_t *shorts = pixels;
        for (size_t i = 0; i < layout->bytes / sizeof *shorts; i++) {
            shorts[i] = be16toh(shorts[i]);
        }
    } else if (layout->sample == SAMPLE_F32) {
        uint32_t *words = pixels;
        for (size_t i = 0; i < layout->bytes / sizeof *words; i++) {
            words[i] = be32toh(words[i]);
        }
    }
}

static void flip_rows(const struct layout *layout, uint8_t *pixels)
{
    const size_t stride = layout->components[0].stride;
    for (int y = 0; y < layout->height / 2; y++) {
        uint8_t *top = pixels + y * stride;
        uint8_t *bottom = pixels + (layout->height - 1 - y) * stride;
        uint8_t spare[4096];
        for (size_t at = 0; at < stride; at += sizeof spare) {
            const size_t count = MIN(sizeof spare, stride - at);
            memcpy(spare, top + at, count);
            memcpy(top + at, bottom + at, count);
            memcpy(bottom + at, spare, count);
        }
    }
}

bool packet_unpack(const struct packet *packet, struct jpeg *jpeg, const uint8_t *body,
                   uint8_t *pixels, struct error *error)
{
    if (packet->decode) {
        return packet->decode(packet, jpeg, body, pixels, error);
    }
    if (body != pixels) {
        memcpy(pixels, body, packet->body);
    }
    if (packet->big_endian) {
        swap_bytes(&packet->layout, pixels);
    }
    if (packet->bottom_up) {
        flip_rows(&packet->layout, pixels);
    }
    return true;
}

enum scan_status scanner_seek(struct scanner *scanner, const void *magic, size_t length)
{
    const uint8_t *end = scanner->bytes + scanner->size;
    const uint8_t *next = memmem(scanner->bytes, scanner->size, magic, length);
    if (!next) {
        next = end - MIN(scanner->size, length - 1);
        while (next < end && memcmp(next, magic, end - next) != 0) {
            next++;
        }
    }
    scanner->skip = next - scanner->bytes;
    if (scanner->skip == 0) {
        return SCAN_MORE;
    }
    return SCAN_SKIP;
}
