// Small JPEG pictures, and the damage that cameras do to them.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct test_jpeg {
    size_t size;
    uint8_t bytes[32768];
};

// A noisy colour picture whose luma is about `level`. `sampling` and `flags` are libturbojpeg's.
struct test_jpeg test_jpeg(int width, int height, int level, int sampling, int flags);
// Where the first marker of this kind starts.
size_t test_jpeg_find(const struct test_jpeg *jpeg, uint8_t marker);
// Replaces `count` bytes with `size` others.
void test_jpeg_splice(struct test_jpeg *jpeg, size_t at, size_t count, const void *bytes,
                      size_t size);
// Leaves out the Huffman tables, as webcams do.
void test_jpeg_strip_tables(struct test_jpeg *jpeg);
