#include "support/jpegs.h"

#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>

enum { DHT = 0xc4, SOS = 0xda };

struct test_jpeg test_jpeg(int width, int height, int level, int sampling, int flags)
{
    static const int tint[] = {20, -10, 0}; // adds almost nothing to luma
    const size_t samples = (size_t)width * height * 3;
    uint8_t *pixels = malloc(samples);
    unsigned seed = 1;
    for (size_t i = 0; pixels && i < samples; i++) {
        pixels[i] = level + tint[i % 3] + rand_r(&seed) % 9 - 4;
    }
    tjhandle handle = tjInitCompress();
    uint8_t *bytes = NULL;
    unsigned long size = 0;
    struct test_jpeg jpeg = {0};
    const int failed =
        tjCompress2(handle, pixels, width, 0, height, TJPF_RGB, &bytes, &size, sampling, 95, flags);
    if (failed || size > sizeof jpeg.bytes / 2) {
        abort();
    }
    test_jpeg_splice(&jpeg, 0, 0, bytes, size);
    tjFree(bytes);
    tjDestroy(handle);
    free(pixels);
    return jpeg;
}

size_t test_jpeg_find(const struct test_jpeg *jpeg, uint8_t marker)
{
    const uint8_t *found = memmem(jpeg->bytes, jpeg->size, (const uint8_t[]){0xff, marker}, 2);
    if (!found) {
        abort();
    }
    return found - jpeg->bytes;
}

void test_jpeg_splice(struct test_jpeg *jpeg, size_t at, size_t count, const void *bytes,
                      size_t size)
{
    memmove(jpeg->bytes + at + size, jpeg->bytes + at + count, jpeg->size - at - count);
    memcpy(jpeg->bytes + at, bytes, size);
    jpeg->size = jpeg->size - count + size;
}

void test_jpeg_strip_tables(struct test_jpeg *jpeg)
{
    const size_t tables = test_jpeg_find(jpeg, DHT);
    test_jpeg_splice(jpeg, tables, test_jpeg_find(jpeg, SOS) - tables, "", 0);
}
