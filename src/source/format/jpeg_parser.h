// Finds where a JPEG picture ends, by its markers (ITU-T T.81, annex B), without decoding it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Zero it to start on a picture.
struct jpeg_parser {
    size_t at;
    size_t segment;    // where the segment that ends at `at` began, or 0
    int width, height; // 0 until the frame header is passed
    bool has_tables;   // Huffman tables of its own
    bool has_scan;
    bool has_attachments; // previews or gain maps follow it, as in a phone's photographs
};

enum jpeg_status {
    JPEG_WHOLE, // it ends at `at`
    JPEG_MORE,  // parse on when there are more bytes
    JPEG_CUT,   // it has no proper end, and the next picture starts no sooner than `at`
};

extern const uint8_t jpeg_magic[3];

// The bytes start with jpeg_magic.
enum jpeg_status jpeg_parse(struct jpeg_parser *parser, const uint8_t *bytes, size_t size);
