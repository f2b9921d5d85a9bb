#include "video/network.h"

#include "base/clock.h"
#include "base/url.h"
#include "base/util.h"
#include "video/messages.h"

#include <libavutil/opt.h>
#include <stdatomic.h>

// A playlist from the network may name no file.
#define NETWORK_PROTOCOLS "http,https,httpproxy,tcp,tls,rtp,udp,crypto"

enum {
    MAX_REDIRECTS = 8,
    ADDRESS_SIZE = 4 * KIB,     // FFmpeg's own limit
    UDP_BUFFER_BYTES = 4 * MIB, // a key frame comes all at once; the kernel may grant less
};

// The share of the first frame's timeout that TCP may use. The rest is left for UDP.
static const double tcp_share = 0.6;
static const double part_retry_seconds = 0.2;

static _Atomic double current_deadline = INFINITY;

void network_set_deadline(double deadline)
{
    current_deadline = deadline;
}

static int is_overdue(void *unused)
{
    (void)unused;
    return clock_monotonic() >= current_deadline;
}

// FFmpeg would follow an RTSP redirect with the login, to any host and without end.
static int is_overdue_or_redirected(void *unused)
{
    return is_overdue(unused) || messages_connection()->dialogue.redirect[0];
}

bool network_is_rtsp(const char *address)
{
    return url_has_scheme(address, "rtsp") || url_has_scheme(address, "rtsps");
}

static void add_options(const struct video_job *job, AVDictionary **options)
{
    av_dict_set(options, "protocol_whitelist", NETWORK_PROTOCOLS, 0);
    av_dict_set_int(options, "timeout", (int64_t)MIN(job->first_timeout * 1e6, INT_MAX), 0);
    av_dict_set_int(options, "tls_verify", job->tls_verify, 0);
    av_dict_set(options, "ca_file", job->ca_file[0] ? job->ca_file : NULL, 0);
}

// Copies an address, and adds the job's login if the address has none and may be trusted with it.
static void prepare_address(const struct video_job *job, const char *given,
                            char address[ADDRESS_SIZE])
{
    if (!url_may_share_login(job->address, given) || url_has_login(given) ||
        !url_with_login_of(given, job->address, address, ADDRESS_SIZE)) {
        snprintf(address, ADDRESS_SIZE, "%s", given);
    }
}

// Gives a redirect to "//host/path" the scheme of the address that it came from.
static void complete_redirect(struct dialogue *dialogue, const char *from)
{
    const size_t length = strcspn(from, "/");
    const size_t size = strlen(dialogue->redirect) + 1;
    if (dialogue->redirect[0] == '/' && length + size <= sizeof dialogue->redirect) {
        memmove(dialogue->redirect + length, dialogue->redirect, size);
        memcpy(dialogue->redirect, from, length);
    }
}

// FFmpeg follows HTTP's redirects itself, but drops the login at any that names a host.
int network_open_bytes(const struct video_job *job, const char *address, const AVDictionary *given,
                       AVIOContext **bytes)
{
    struct connection_log *connection = messages_connection();
    char prepared[ADDRESS_SIZE];
    prepare_address(job, address, prepared);
    for (int redirects = 0; redirects < MAX_REDIRECTS; redirects++) {
        *connection = (struct connection_log){0};
        AVDictionary *options = NULL;
        av_dict_copy(&options, given, 0);
        add_options(job, &options);
        const AVIOInterruptCB interrupt = {.callback = is_overdue};
        const int code = avio_open2(bytes, prepared, AVIO_FLAG_READ, &interrupt, &options);
        av_dict_free(&options);
        complete_redirect(&connection->dialogue, prepared);
        const char *redirect = connection->dialogue.redirect;
        if (code != AVERROR_HTTP_UNAUTHORIZED || !url_has_login(job->address) ||
            !url_may_share_login(job->address, redirect) || url_has_login(redirect)) {
            return code;
        }
        prepare_address(job, redirect, prepared);
    }
    return AVERROR(ELOOP);
}

static bool is_refusal(int code)
{
    return code == AVERROR_HTTP_UNAUTHORIZED || code == AVERROR_HTTP_FORBIDDEN;
}

// FFmpeg would open a playlist's parts without checking their certificates. After one failed fetch
// it would also leave out a segment, or end the stream.
static int open_part(AVFormatContext *streams, AVIOContext **bytes, const char *address, int flags,
                     AVDictionary **given)
{
    (void)flags;
    const AVDictionary *options = given ? *given : NULL;
    const int code = network_open_bytes(streams->opaque, address, options, bytes);
    if (code >= 0 || is_refusal(code)) {
        return code;
    }
    clock_sleep(-1, clock_monotonic() + part_retry_seconds);
    return network_open_bytes(streams->opaque, address, options, bytes);
}

void network_allow_parts(const struct video_job *job, AVFormatContext *streams,
                         AVDictionary **options)
{
    streams->opaque = (void *)job;
    streams->io_open = open_part;
    streams->interrupt_callback.callback = is_overdue;
    add_options(job, options);
}

// An FFmpeg that lacks the option ignores it, and gives the password to whoever answers.
static bool can_verify_rtsps(void)
{
    const AVInputFormat *rtsp = av_find_input_format("rtsp");
    return rtsp &&
           av_opt_find((void *)&rtsp->priv_class, "tls_verify", NULL, 0, AV_OPT_SEARCH_FAKE_OBJ);
}

static int play(const struct video_job *job, const char *address, const char *transport,
                AVFormatContext **streams, AVPacket *first)
{
    if (job->tls_verify && url_has_scheme(address, "rtsps") && !can_verify_rtsps()) {
        return AVERROR(ENOTSUP);
    }
    *streams = avformat_alloc_context();
    if (!*streams) {
        return AVERROR(ENOMEM);
    }
    (*streams)->interrupt_callback.callback = is_overdue_or_redirected;
    AVDictionary *options = NULL;
    add_options(job, &options);
    av_dict_set(&options, "rtsp_transport", transport, 0);
    av_dict_set(&options, "allowed_media_types", "video", 0);
    av_dict_set_int(&options, "buffer_size", UDP_BUFFER_BYTES, 0);
    int code = avformat_open_input(streams, address, NULL, &options);
    av_dict_free(&options);
    if (code >= 0) {
        messages_watch_demuxer(*streams);
        code = av_read_frame(*streams, first);
    }
    if (code < 0) {
        avformat_close_input(streams);
    }
    return code;
}

// TCP comes first, since UDP loses packets under load. Cameras that lack it refuse it, garble
// their answer, hang up, or agree and then send nothing.
static int play_over_any_transport(const struct video_job *job, const char *address,
                                   AVFormatContext **streams, AVPacket *first)
{
    if (url_has_scheme(address, "rtsps")) {
        return play(job, address, "tcp", streams, first);
    }
    network_set_deadline(clock_monotonic() + tcp_share * job->first_timeout);
    int code = play(job, address, "tcp", streams, first);
    network_set_deadline(INFINITY);
    if (code >= 0 || is_refusal(code) || !messages_connection()->transport_requested) {
        return code;
    }
    code = play(job, address, "udp+udp_multicast", streams, first);
    if (code == AVERROR_INVALIDDATA) {
        return AVERROR(EPROTONOSUPPORT); // this answer is garbled too
    }
    return code;
}

int network_open_rtsp(const struct video_job *job, AVFormatContext **streams, AVPacket *first)
{
    struct connection_log *connection = messages_connection();
    char address[ADDRESS_SIZE];
    prepare_address(job, job->address, address);
    for (int redirects = 0; redirects < MAX_REDIRECTS && network_is_rtsp(address); redirects++) {
        *connection = (struct connection_log){0};
        const int code = play_over_any_transport(job, address, streams, first);
        if (code >= 0) {
            return code;
        }
        if (!connection->dialogue.redirect[0]) {
            if (redirects > 0) {
                // Records where the redirects led, so that a refused login is blamed on the right
                // host.
                url_public(address, connection->dialogue.redirect,
                           sizeof connection->dialogue.redirect);
            }
            return code;
        }
        complete_redirect(&connection->dialogue, address);
        prepare_address(job, connection->dialogue.redirect, address);
    }
    return AVERROR(ELOOP);
}
