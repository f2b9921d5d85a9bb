// A frame in host memory, and how to find each sample in it.
#pragma once

#include "model/rectangle.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FRAME_MIN_SIDE = 16,
    FRAME_MAX_SIDE = 8192,
    CAPTURE_MAX_BUFFERS = 8,
};

enum colour_model { COLOUR_GREY, COLOUR_YUV, COLOUR_RGB };
enum sample_type { SAMPLE_U8, SAMPLE_U16, SAMPLE_F32 }; // in host byte order

// The sample for pixel (x, y) is at byte offset + (y >> shift_y) * stride + (x >> shift_x) * step.
// All three are multiples of the sample's size.
struct component {
    int offset, step, stride;
    int shift_x, shift_y;
};

// How to turn the stored picture into the one that people see: first transpose it, and then mirror
// it.
struct frame_orientation {
    bool transposed, mirrored_x, mirrored_y;
};

// The same, followed by quarter turns clockwise.
struct frame_orientation orientation_turned(struct frame_orientation orientation, int turns);

struct layout {
    int width, height; // as stored
    struct frame_orientation orientation;
    enum colour_model model;
    enum sample_type sample;
    int white;    // the integer sample that reads as 1.0: 255, 1023, a PGM's maximum, ...
    bool limited; // video range: luma in 16..235 and chroma in 16..240, times 2^(bits - 8)
    bool bt709;   // the matrix from YUV to red, green and blue; BT.601 otherwise
    struct component components[3]; // Y alone; Y, U, V; or R, G, B
    size_t bytes;                   // what a frame spans; every sample lies inside
};

bool layout_equal(const struct layout *a, const struct layout *b);
int layout_sample_bytes(const struct layout *layout);
// A part of the same memory. Its corner must not fall between chroma samples.
struct layout layout_cropped(struct layout layout, const struct rectangle *area);
// Packed 8-bit full-range grey.
struct layout layout_grey(int width, int height);

// A driver's buffer, which a device may read in place.
struct capture_buffer {
    void *data;
    size_t bytes;
    int dmabuf;          // -1 unless exported
    size_t dmabuf_bytes; // the DMA buffer holds only the first plane, if each has its own memory
};

struct frame {
    const uint8_t *data;
    int buffer;  // which capture buffer `data` is the start of, or -1
    double time; // seconds since the source began, by its frame clock
};
