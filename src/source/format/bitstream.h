// What the bytes of a compressed frame show before it is decoded.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether it has a long run of zeros within it, as a lost block of a disk leaves. A video encoder
// makes none, but for padding before a start code or at the end. Decoders of H.265, VP8 and VP9
// turn such a run into a wrong picture with no complaint.
bool bitstream_has_hole(const uint8_t *bytes, size_t size);
// The same for a JPEG, unless its tables are such that zeros stand for a flat area.
bool bitstream_jpeg_has_hole(const uint8_t *bytes, size_t size);
// Whether it ends in zeros, which are either padding or the start of a hole.
bool bitstream_ends_in_zeros(const uint8_t *bytes, size_t size);
// Whether an H.264 packet has only units that are no part of a picture, such as the encoder's
// notes. Each unit follows its length in `length_bytes` bytes or, if that is 0, a start code.
bool bitstream_h264_lacks_picture(const uint8_t *bytes, size_t size, int length_bytes);
