// The checks of a recording's structure, and of a compressed frame's bytes.
#include "source/format/bitstream.h"
#include "source/format/extent.h"
#include "source/format/ts_join.h"

#include <sys/mman.h>
#include <unistd.h>

enum { TS_PACKET_BYTES = 188 };

static void find_joins(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("recording", 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (write(fd, data, size) == (ssize_t)size) {
        for (size_t offset = 0; offset < size; offset += TS_PACKET_BYTES) {
            ts_join_found(path, (int64_t)offset);
        }
    }
    close(fd);
}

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
    find_joins(data, size);
    return 0;
}
