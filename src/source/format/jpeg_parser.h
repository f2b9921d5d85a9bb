// Finds where a JPEG picture ends, by its markers (ITU-T T.81, annex B), without decoding it.
#pragma once

#include "model/frame.h"

// Zero it to start on a picture.
struct jpeg_parser {
    size_t at;
    size_t segment;    // where the segment that ends at `at` began, or 0
    int width, height; // 0 until the frame header is passed
    struct frame_orientation orientation;
    bool has_tables; // Huffman tables of its own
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
// For bytes that are known to be one frame. Some webcams leave out the end marker, and then only
// decoding tells whether it is whole. Returns false if it cannot be.
bool jpeg_parse_frame(struct jpeg_parser *parser, const uint8_t *bytes, size_t size);
