#include "source/format/jpeg.h"

#include "model/pixel_format.h"
#include "source/driver.h"

#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>

enum {
    BLOCK_SIDE = 8,
    BLANK_LEVEL = 128,
    NO_CHROMA = 128,
    USUAL_SPARE_BYTES = 32, // how many a healthy webcam may leave before a marker
    READ_AHEAD_BYTES = 8,   // how many of the spare bytes may be the decoder's read-ahead
};

// libturbojpeg gives its warnings no numbers.
static const char *const harmless_warnings[] = {
    "extraneous bytes before marker",
    "Premature end of JPEG file", // only the end marker is missing, unless it ends blank
    "unknown JFIF revision",          "Invalid SOS parameters", "Unknown Adobe color transform",
};

void jpeg_close(struct jpeg *jpeg)
{
    if (jpeg->handle) {
        tjDestroy(jpeg->handle);
    }
    *jpeg = (struct jpeg){0};
}

static bool prepare(struct jpeg *jpeg, struct error *error)
{
    if (!jpeg->handle) {
        jpeg->handle = tjInitDecompress();
    }
    if (!jpeg->handle) {
        return error_set(error, EX_OSERR, "out of memory");
    }
    return true;
}

// After an error a handle may be stuck halfway through a header, and refuse every later picture.
static bool fail(struct jpeg *jpeg, struct error *error)
{
    error_set(error, EX_DATAERR, "the JPEG cannot be decoded: %s", tjGetErrorStr2(jpeg->handle));
    jpeg_close(jpeg);
    return false;
}

static struct layout planar_layout(int width, int height, int sampling)
{
    struct layout layout = layout_grey(width, height);
    layout.model = COLOUR_YUV;
    layout.bytes = 0;
    for (int i = 0; i < 3; i++) {
        const int stride = tjPlaneWidth(i, width, sampling);
        layout.components[i] = (struct component){
            .offset = (int)layout.bytes,
            .step = 1,
            .stride = stride,
        };
        if (i > 0) {
            layout.components[i].shift_x = __builtin_ctz(tjMCUWidth[sampling] / BLOCK_SIDE);
            layout.components[i].shift_y = __builtin_ctz(tjMCUHeight[sampling] / BLOCK_SIDE);
        }
        layout.bytes += (size_t)stride * tjPlaneHeight(i, height, sampling);
    }
    return layout;
}

// For a sampling that libturbojpeg cannot decode to planes: the luma as it is without colour, and
// then RGB pixels, whose green and blue are replaced with chroma.
static struct layout luma_and_pixels_layout(int width, int height)
{
    const int area = width * height;
    struct layout layout = layout_grey(width, height);
    layout.model = COLOUR_YUV;
    for (int i = 1; i < 3; i++) {
        layout.components[i] =
            (struct component){.offset = area + i, .step = 3, .stride = 3 * width};
    }
    layout.bytes = 4 * (size_t)area;
    return layout;
}

bool jpeg_describe(struct jpeg *jpeg, const uint8_t *bytes, size_t size, bool colour,
                   struct layout *layout, struct error *error)
{
    if (!prepare(jpeg, error)) {
        return false;
    }
    int width = 0;
    int height = 0;
    int sampling = -1;
    int space = -1;
    // It also reports failure for a warning, or for an unusual sampling, which both decode.
    tjDecompressHeader3(jpeg->handle, bytes, size, &width, &height, &sampling, &space);
    // For an unusual sampling, libturbojpeg 3 does not report the colour space.
    if (space < 0 && sampling < 0 && width > 0) {
        space = TJCS_YCbCr;
    }
    if (space < 0) {
        return fail(jpeg, error);
    }
    if (!source_check_size(width, height, error)) {
        return false;
    }
    if (space == TJCS_CMYK || space == TJCS_YCCK) {
        *layout = pixel_format_packed("rgb0", width, height);
    } else if (space == TJCS_GRAY || (space == TJCS_YCbCr && !colour)) {
        *layout = layout_grey(width, height);
    } else if (space == TJCS_YCbCr && sampling >= 0 && sampling < TJ_NUMSAMP &&
               sampling != TJSAMP_GRAY) {
        *layout = planar_layout(width, height, sampling);
    } else if (space == TJCS_YCbCr) {
        *layout = luma_and_pixels_layout(width, height);
    } else {
        *layout = pixel_format_packed("RGB24", width, height);
    }
    return true;
}

// Inks are stored inverted, so each colour is its ink times the black.
static void inks_to_rgb(uint8_t *pixels, size_t bytes)
{
    for (uint8_t *pixel = pixels; pixel < pixels + bytes; pixel += 4) {
        for (int i = 0; i < 3; i++) {
            pixel[i] = (pixel[i] * pixel[3] + UINT8_MAX / 2) / UINT8_MAX;
        }
    }
}

static uint8_t chroma(double difference)
{
    return (uint8_t)CLAMP(NO_CHROMA + 0.5 + difference, 0, UINT8_MAX);
}

// JFIF's weights.
static void rgb_to_chroma(uint8_t *pixels, size_t bytes)
{
    for (uint8_t *pixel = pixels; pixel < pixels + bytes; pixel += 3) {
        const double luma = 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2];
        pixel[1] = chroma((pixel[2] - luma) / 1.772);
        pixel[2] = chroma((pixel[0] - luma) / 1.402);
    }
}

static int decompress(tjhandle handle, const uint8_t *bytes, size_t size,
                      const struct layout *layout, uint8_t *pixels)
{
    const int flags = TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS;
    const struct component *parts = layout->components;
    if (layout->model == COLOUR_YUV && parts[1].step > 1) {
        const size_t area = (size_t)layout->width * layout->height;
        tjDecompress2(handle, bytes, size, pixels + area, layout->width, 0, layout->height,
                      TJPF_RGB, flags);
        rgb_to_chroma(pixels + area, 3 * area);
        // The luma is decoded below. It meets the same errors, so this result need not be checked.
    } else if (layout->model == COLOUR_YUV) {
        uint8_t *planes[] = {pixels, pixels + parts[1].offset, pixels + parts[2].offset};
        int strides[] = {parts[0].stride, parts[1].stride, parts[2].stride};
        return tjDecompressToYUVPlanes(handle, bytes, size, planes, layout->width, strides,
                                       layout->height, flags);
    }
    static const int by_step[] = {[1] = TJPF_GRAY, [3] = TJPF_RGB, [4] = TJPF_CMYK};
    const int result = tjDecompress2(handle, bytes, size, pixels, layout->width, parts[0].stride,
                                     layout->height, by_step[parts[0].step], flags);
    if (by_step[parts[0].step] == TJPF_CMYK) {
        inks_to_rgb(pixels, layout->bytes);
    }
    return result;
}

// Whether the last block is the flat grey that the decoder puts where data is missing.
static bool ends_blank(const struct layout *layout, const uint8_t *pixels)
{
    const struct component *first = &layout->components[0];
    for (int y = (layout->height - 1) / BLOCK_SIDE * BLOCK_SIDE; y < layout->height; y++) {
        for (int x = (layout->width - 1) / BLOCK_SIDE * BLOCK_SIDE; x < layout->width; x++) {
            if (pixels[(size_t)y * first->stride + x * first->step] != BLANK_LEVEL) {
                return false;
            }
        }
    }
    return true;
}

static bool is_harmless(const char *warning)
{
    for (size_t i = 0; i < COUNT_OF(harmless_warnings); i++) {
        if (strstr(warning, harmless_warnings[i])) {
            return true;
        }
    }
    return false;
}

// Whether a warning of extraneous bytes means damage. Corrupt data throws the decoder out of step,
// so that it finishes the picture before the data ends. Padding is left over too, but is a single
// byte repeated.
static bool left_data_over(const char *warning, const uint8_t *bytes, size_t size)
{
    const bool at_end = strstr(warning, "marker 0xd9");
    const char *digits = warning + strcspn(warning, "0123456789");
    if (!strstr(warning, "extraneous")) {
        return false;
    }
    const size_t spare = strtoul(digits, NULL, 10);
    if (spare <= USUAL_SPARE_BYTES || spare + 2 > size) {
        return false;
    }
    if (!at_end) {
        const char *restart = strstr(warning, "marker 0xd");
        return restart && restart[strlen("marker 0xd")] <= '7';
    }
    const uint8_t *padding = bytes + size - 2 - spare + READ_AHEAD_BYTES;
    return memcmp(padding, padding + 1, spare - 2 * READ_AHEAD_BYTES) != 0;
}

bool jpeg_decode(struct jpeg *jpeg, const uint8_t *bytes, size_t size, bool has_tables,
                 const struct layout *layout, uint8_t *pixels, struct error *error)
{
    // A picture without tables means the standard ones, but a handle would keep the last it saw.
    if (jpeg->holds_tables && !has_tables) {
        jpeg_close(jpeg);
    }
    if (!prepare(jpeg, error)) {
        return false;
    }
    jpeg->holds_tables = has_tables;
    if (decompress(jpeg->handle, bytes, size, layout, pixels) == 0) {
        return true;
    }
    const bool warned = tjGetErrorCode(jpeg->handle) == TJERR_WARNING;
    const char *warning = tjGetErrorStr2(jpeg->handle);
    if (!warned || !is_harmless(warning)) {
        return fail(jpeg, error);
    }
    if (left_data_over(warning, bytes, size)) {
        return error_set(error, EX_DATAERR,
                         "the JPEG is damaged: its picture ends before its data");
    }
    // Only the first warning is reported, so one before the end marker may hide a loss of data.
    if (!strstr(warning, "marker 0xd9") && ends_blank(layout, pixels)) {
        return error_set(error, EX_DATAERR, "the JPEG is cut short");
    }
    return true;
}
