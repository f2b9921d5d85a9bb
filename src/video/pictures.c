#include "video/pictures.h"

#include "video/failure.h"
#include "video/output.h"

bool pictures_found(const struct video_input *input)
{
    static const char *const starts[] = {"\xff\xd8", "\x89P", "P5", "P6", "--"};
    uint8_t start[2] = {0};
    avio_read(input->bytes, start, sizeof start);
    avio_seek(input->bytes, 0, SEEK_SET);
    bool found = input_has_type(input, "multipart/");
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (memcmp(start, starts[i], sizeof start) == 0) {
            found = true;
        }
    }
    return found;
}

bool pictures_relay(const struct video_input *input, struct error *error)
{
    uint8_t buffer[64 * KIB];
    int count;
    while ((count = avio_read_partial(input->bytes, buffer, sizeof buffer)) >= 0) {
        output_bytes(buffer, count);
    }
    // FFmpeg calls the end of a body that has no length an error. camstat can tell a cut picture.
    if (count == AVERROR_EOF || count == AVERROR(EIO)) {
        return true;
    }
    return failure_explain(input->job, count, error);
}
