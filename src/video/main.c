// camstat-video: the only program here that links FFmpeg. See source/video/protocol.h.
#include "base/url.h"
#include "video/decode.h"
#include "video/output.h"
#include "video/pictures.h"

#include <ctype.h>
#include <unistd.h>

static bool read_job(struct video_job *job, struct error *error)
{
    if (isatty(STDIN_FILENO) || read(STDIN_FILENO, job, sizeof *job) != sizeof *job ||
        job->magic != VIDEO_MAGIC) {
        return error_set(error, EX_USAGE,
                         VIDEO_PROGRAM " is for camstat " CAMSTAT_VERSION " alone to run");
    }
    // FFmpeg knows a scheme only in small letters.
    for (char *c = job->address; url_is(job->address) && *c != ':'; c++) {
        *c = (char)tolower((unsigned char)*c);
    }
    return true;
}

static bool send_video(const struct video_job *job, AVIOContext *bytes, struct error *error)
{
    AVFormatContext *streams = input_open_streams(job, bytes, error);
    const bool done = streams && decode_video(job, streams, error);
    output_close();
    avformat_close_input(&streams);
    return done;
}

static bool work(const struct video_job *job, struct error *error)
{
    if (!input_can_verify(job, error)) {
        return false;
    }
    if (url_has_scheme(job->address, "rtsp") || url_has_scheme(job->address, "rtsps")) {
        return send_video(job, NULL, error);
    }
    AVIOContext *bytes = input_open_bytes(job, error);
    if (!bytes) {
        return false;
    }
    const bool done = url_is(job->address) && pictures_found(bytes)
                          ? pictures_relay(job, &bytes, error)
                          : send_video(job, bytes, error);
    avio_closep(&bytes);
    return done;
}

int main(void)
{
    static struct video_job job;
    struct error error = {0};
    input_quieten();
    if (!read_job(&job, &error) || !work(&job, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return error.code;
    }
    return 0;
}
