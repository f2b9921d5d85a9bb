// What the bytes of a compressed frame show before it is decoded.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether the frame contains a hole: a long run of zeros, such as a lost disk block leaves. Video
// encoders write such runs only as padding, before a start code or at the end. Decoders of H.265,
// VP8 and VP9 turn a hole into a wrong picture without reporting an error.
bool bitstream_has_hole(const uint8_t *bytes, size_t size);
// The same for a JPEG, unless its tables are such that zeros stand for a flat area.
bool bitstream_jpeg_has_hole(const uint8_t *bytes, size_t size);
// Whether it ends in zeros, which are either padding or the start of a hole.
bool bitstream_ends_in_zeros(const uint8_t *bytes, size_t size);
// Whether an H.264 packet holds only NAL units that carry no picture, such as SEI or parameter
// sets. Each unit is preceded by its length in `length_bytes` bytes or, if that is 0, by a start
// code.
bool bitstream_h264_lacks_picture(const uint8_t *bytes, size_t size, int length_bytes);
