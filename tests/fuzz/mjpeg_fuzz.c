// JPEG frames among any other bytes.
#include "support/fuzz_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_stream("MJPEG", data, size);
    return 0;
}
