// The checks of a recording's structure, and of a compressed frame's bytes.
#include "source/format/bitstream.h"
#include "source/format/extent.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bitstream_has_hole(data, size);
    bitstream_jpeg_has_hole(data, size);
    bitstream_ends_in_zeros(data, size);
    for (int length_bytes = 0; length_bytes <= 4; length_bytes++) {
        bitstream_h264_lacks_picture(data, size, length_bytes);
    }
    FILE *file = fmemopen((void *)data, size, "rb");
    if (file) {
        extent_check(file);
        fclose(file);
    }
    return 0;
}
