// Reads which way up a photograph is shown.
#pragma once

#include "model/frame.h"

// From EXIF data, which starts with a TIFF header. Data that does not say leaves the picture as it
// is stored.
struct frame_orientation exif_orientation(const uint8_t *bytes, size_t size);
// The same, from a whole WebP file.
struct frame_orientation exif_orientation_of_webp(const uint8_t *bytes, size_t size);
