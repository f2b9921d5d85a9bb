// Encodes a canvas as a JPEG, into memory that was planned beforehand.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "render/canvas.h"

struct jpeg_writer {
    // An encoder that has made a progressive picture keeps its Huffman tables, and
    // libjpeg-turbo 2.1 would garble the next plain one with them.
    void *plain_encoder, *progressive_encoder;
    uint8_t *bytes; // of the last picture
    size_t size;
};

struct jpeg_style {
    int quality;      // 1 to 100
    size_t max_bytes; // the quality is lowered until it fits; 0 for no limit
    bool progressive; // about a tenth smaller, and slower to make
};

// For a canvas of at most this size. False if memory is short. Close it whatever the result.
bool jpeg_writer_open(struct jpeg_writer *writer, int width, int height, struct arena *arena);
// Safe on a zeroed writer.
void jpeg_writer_close(struct jpeg_writer *writer);
bool jpeg_writer_encode(struct jpeg_writer *writer, const struct canvas *canvas,
                        struct jpeg_style style, struct error *error);
