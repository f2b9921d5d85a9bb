// Decodes JPEG with libturbojpeg: straight to grey, or to planar YUV with the same luma.
#pragma once

#include "base/error.h"
#include "model/frame.h"
#include "source/format/jpeg_parser.h"

// A zeroed one is ready for use, by one thread.
struct jpeg {
    void *handle;
    bool holds_tables; // some picture's own Huffman tables
};

void jpeg_close(struct jpeg *jpeg);

// How a whole picture's pixels will lie.
bool jpeg_describe(struct jpeg *jpeg, const uint8_t *bytes, size_t size, bool colour,
                   struct layout *layout, struct error *error);
// `layout` is from jpeg_describe(). Fails if any of the picture is missing; says nothing of flaws
// that cost no pixel.
bool jpeg_decode(struct jpeg *jpeg, const uint8_t *bytes, size_t size, bool has_tables,
                 const struct layout *layout, uint8_t *pixels, struct error *error);
