// The pixel formats of cameras and raw files. A new format is one row of the table.
#pragma once

#include "model/frame.h"

enum { PIXEL_MAX_PLANES = 3 };

enum pixel_coding {
    CODING_PLAIN,     // the device reads it as it is
    CODING_JPEG,      // libturbojpeg decodes it
    CODING_CONVERTED, // libv4l2 converts it
};

// Where a component lies, counted in samples.
struct pixel_component {
    int plane, offset, step;
};

struct pixel_format {
    const char *name;
    const char *alias; // as ffmpeg calls it, or NULL
    uint32_t fourcc;
    enum pixel_coding coding;
    // The rest is for plain formats alone.
    enum colour_model model;
    int bits;             // 9 to 16 fill the low end of a 16-bit word; 32 are a float
    int shift_x, shift_y; // of chroma
    struct pixel_component components[3];
};

// In the order in which a camera's formats are preferred. Ends with a NULL name.
extern const struct pixel_format pixel_formats[];

// By name, alias or four-character code, in any case. Both return NULL if there is none.
const struct pixel_format *pixel_format_named(const char *name);
const struct pixel_format *pixel_format_coded(uint32_t fourcc);

// The code as text, without its padding.
const char *pixel_fourcc_text(uint32_t fourcc, char text[5]);

// Where a frame's planes lie, in bytes.
struct pixel_planes {
    int count;
    struct pixel_plane {
        int offset, stride;
        int row_bytes; // without padding
        int rows;
    } items[PIXEL_MAX_PLANES];
    size_t bytes; // of them all, the last row's padding included
};

// Puts the planes one after another. `stride` is the first plane's, or 0 for rows with no padding.
struct pixel_planes pixel_format_planes(const struct pixel_format *format, int width, int height,
                                        int stride);
// Where a plane's last sample ends.
size_t pixel_plane_end(const struct pixel_plane *plane);

// Without `colour`, YUV is described as grey, and spans only the plane that holds luma.
// YUV is taken as limited range, and all else as full.
struct layout pixel_format_layout(const struct pixel_format *format, int width, int height,
                                  const struct pixel_planes *planes, bool colour);
// A frame in the format of this name, with colour and with no padding.
struct layout pixel_format_packed(const char *name, int width, int height);
