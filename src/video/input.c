#include "video/input.h"

#include "base/url.h"

#include <libavutil/opt.h>
#include <unistd.h>

// A playlist from the network may name no file, and one in a file nothing at all.
#define NETWORK_PROTOCOLS "http,https,httpproxy,tcp,tls,rtp,udp,crypto"

static char tls_problem[256];

// A failed handshake has no code of its own, so this message is the only one that is kept.
static void on_message(void *speaker, int level, const char *format, va_list arguments)
{
    if (speaker && level <= AV_LOG_ERROR && !tls_problem[0] &&
        strcmp((*(const AVClass **)speaker)->item_name(speaker), "tls") == 0) {
        av_log_format_line2(NULL, level, format, arguments, tls_problem, sizeof tls_problem,
                            &(int){0});
        tls_problem[strcspn(tls_problem, "\n")] = '\0';
    }
}

void input_quieten(void)
{
    av_log_set_callback(on_message);
}

bool input_fail(const struct video_job *job, int code, struct error *error)
{
    if (!url_is(job->address)) {
        return error_set(error, EX_DATAERR,
                         "is not Y4M, JPEG, PNG, PGM, PPM, PFM or video that FFmpeg can read (%s); "
                         "for raw frames set source.format, width and height",
                         av_err2str(code));
    }
    switch (code) {
    case AVERROR_HTTP_UNAUTHORIZED:
    case AVERROR_HTTP_FORBIDDEN:
        return error_set(error, EX_NOPERM,
                         "the camera refused the login; check source.username and "
                         "source.password_file");
    case AVERROR_HTTP_NOT_FOUND:
        return error_set(error, EX_NOINPUT,
                         "the camera has no such stream; check the path in the address");
    case AVERROR_INVALIDDATA:
    case AVERROR_STREAM_NOT_FOUND:
    case AVERROR_DECODER_NOT_FOUND:
        return error_set(error, EX_DATAERR,
                         "gives no picture or video that FFmpeg can read (%s); check the address",
                         av_err2str(code));
    default:
        break;
    }
    if (strcasestr(tls_problem, "certificate")) {
        return error_set(error, EX_IOERR,
                         "the camera's certificate is not trusted (%s); use the host name that it "
                         "bears, and give it or its issuer as source.ca_file",
                         tls_problem);
    }
    return error_set(error, EX_IOERR,
                     "the connection failed: %s; check the address, and that the camera is on",
                     tls_problem[0] ? tls_problem : av_err2str(code));
}

static void add_network_options(const struct video_job *job, AVDictionary **options)
{
    av_dict_set(options, "protocol_whitelist", NETWORK_PROTOCOLS, 0);
    av_dict_set_int(options, "timeout", (int64_t)MIN(job->timeout * 1e6, INT_MAX), 0);
    av_dict_set_int(options, "tls_verify", job->tls_verify, 0);
    av_dict_set(options, "ca_file", job->ca_file[0] ? job->ca_file : NULL, 0);
}

// FFmpeg would open a playlist's parts without checking their certificates.
static int open_part(AVFormatContext *streams, AVIOContext **bytes, const char *url, int flags,
                     AVDictionary **given)
{
    const struct video_job *job = streams->opaque;
    if (!url_is(job->address)) {
        return AVERROR(EPERM);
    }
    AVDictionary *options = NULL;
    av_dict_copy(&options, given ? *given : NULL, 0);
    add_network_options(job, &options);
    const int code = avio_open2(bytes, url, flags, NULL, &options);
    av_dict_free(&options);
    return code;
}

AVIOContext *input_open_bytes(const struct video_job *job, struct error *error)
{
    // Without its prefix, a file's name that holds a colon would be taken for an address.
    char url[sizeof job->address + sizeof "file:"];
    snprintf(url, sizeof url, "%s%s", url_is(job->address) ? "" : "file:", job->address);
    AVDictionary *options = NULL;
    if (url_is(job->address)) {
        add_network_options(job, &options);
    }
    AVIOContext *bytes = NULL;
    const int code = avio_open2(&bytes, url, AVIO_FLAG_READ, NULL, &options);
    av_dict_free(&options);
    if (code < 0) {
        input_fail(job, code, error);
    }
    return bytes;
}

bool input_can_verify(const struct video_job *job, struct error *error)
{
    const bool rtsps = url_has_scheme(job->address, "rtsps");
    if ((rtsps || url_has_scheme(job->address, "https")) && job->ca_file[0] &&
        access(job->ca_file, R_OK) != 0) {
        return error_set(error, EX_CONFIG, "cannot read source.ca_file: %s", strerror(errno));
    }
    // An FFmpeg that lacks the option ignores it, and gives the password to whoever answers.
    const AVInputFormat *rtsp = av_find_input_format("rtsp");
    return !job->tls_verify || !rtsps ||
           (rtsp && av_opt_find((void *)&rtsp->priv_class, "tls_verify", NULL, 0,
                                AV_OPT_SEARCH_FAKE_OBJ)) ||
           error_set(error, EX_CONFIG,
                     "this FFmpeg cannot check an rtsps camera's certificate; upgrade it or, on a "
                     "network that you trust, set source.tls_verify = false");
}

AVFormatContext *input_open_streams(const struct video_job *job, AVIOContext *bytes,
                                    struct error *error)
{
    AVFormatContext *streams = avformat_alloc_context();
    if (!streams) {
        error_no_memory(error);
        return NULL;
    }
    streams->pb = bytes;
    streams->opaque = (void *)job;
    streams->io_open = open_part;
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", "none", 0);
    if (url_is(job->address)) {
        add_network_options(job, &options);
        av_dict_set(&options, "rtsp_flags", "prefer_tcp", 0); // UDP loses packets under load
        av_dict_set(&options, "allowed_media_types", "video", 0);
    }
    // A file goes unnamed, so that its contents decide: by its name, any text passes for video.
    int code =
        avformat_open_input(&streams, url_is(job->address) ? job->address : "", NULL, &options);
    av_dict_free(&options);
    // RTSP describes its streams, and looking into them would hold up the first frame.
    if (code >= 0 && bytes) {
        code = avformat_find_stream_info(streams, NULL);
    }
    if (code < 0) {
        input_fail(job, code, error);
        avformat_close_input(&streams);
    }
    return streams;
}
