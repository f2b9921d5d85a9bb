#include "video/pictures.h"

#include "base/clock.h"
#include "video/output.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

static bool is_multipart(AVIOContext *bytes)
{
    uint8_t *type = NULL;
    av_opt_get(bytes, "mime_type", AV_OPT_SEARCH_CHILDREN, &type);
    const bool multipart = type && av_stristart((const char *)type, "multipart/", NULL);
    av_free(type);
    return multipart;
}

bool pictures_found(AVIOContext *bytes)
{
    static const char *const starts[] = {"\xff\xd8", "\x89P", "P5", "P6", "--"};
    uint8_t start[2] = {0};
    avio_read(bytes, start, sizeof start);
    avio_seek(bytes, 0, SEEK_SET);
    bool found = is_multipart(bytes);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        found |= memcmp(start, starts[i], sizeof start) == 0;
    }
    return found;
}

static bool relay_body(const struct video_job *job, AVIOContext *bytes, struct error *error)
{
    uint8_t buffer[64 * KIB];
    int count;
    while ((count = avio_read_partial(bytes, buffer, sizeof buffer)) >= 0) {
        output_bytes(buffer, count);
    }
    // FFmpeg calls the end of a body that has no length an error. camstat can tell a cut picture.
    return count == AVERROR_EOF || count == AVERROR(EIO) || input_fail(job, count, error);
}

bool pictures_relay(const struct video_job *job, AVIOContext **bytes, struct error *error)
{
    const bool snapshot = !is_multipart(*bytes);
    output_record(
        (struct video_record){.kind = VIDEO_PICTURES, .fps = snapshot ? job->snapshot_fps : 0});
    for (double due = clock_monotonic(); relay_body(job, *bytes, error);) {
        if (!snapshot || !job->repeat) {
            return true;
        }
        avio_closep(bytes);
        due = MAX(due + 1 / job->snapshot_fps, clock_monotonic());
        clock_sleep(-1, due);
        *bytes = input_open_bytes(job, error);
        if (!*bytes) {
            break;
        }
    }
    return false;
}
