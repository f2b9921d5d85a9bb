// Y4M, PGM, PPM, PFM and PNG: their headers, and finding one frame after another.
#include "support/fuzz_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_stream("auto", data, size);
    return 0;
}
