// EXIF data, in memory of just its size, so that a read past its end shows.
#include "source/format/exif.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exif_orientation(data, size);
    exif_orientation_of_webp(data, size);
    return 0;
}
