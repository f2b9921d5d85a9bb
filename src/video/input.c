#include "video/input.h"

#include "base/url.h"
#include "video/messages.h"
#include "video/network.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

// How much of a live stream FFmpeg may probe. By default it would wait for 90 s for the
// audio that an FLV camera promises and never sends.
static const int64_t live_analysis_microseconds = 1000000;
// Playing starts this many segments before a playlist's end: one to play, and one in reserve.
static const int segments_ahead = 2;
// Some cameras state a huge content length for an endless stream, instead of stating none.
static const int64_t endless_bytes = 900000000;

int input_open(struct video_input *input, const struct video_job *job)
{
    *input = (struct video_input){.job = job, .first = av_packet_alloc()};
    if (!input->first) {
        return AVERROR(ENOMEM);
    }
    if (network_is_rtsp(job->address)) {
        return network_open_rtsp(job, &input->streams, input->first);
    }
    if (url_is(job->address)) {
        return network_open_bytes(job, job->address, NULL, &input->bytes);
    }
    // Without its prefix, a file's name that holds a colon would be taken for an address.
    char url[sizeof job->address + sizeof "file:"];
    snprintf(url, sizeof url, "file:%s", job->address);
    return avio_open(&input->bytes, url, AVIO_FLAG_READ);
}

void input_close(struct video_input *input)
{
    messages_watch_demuxer(NULL);
    av_packet_free(&input->first);
    avformat_close_input(&input->streams);
    avio_closep(&input->bytes);
}

// A playlist in a local file is not allowed to open other files or addresses.
static int refuse_part(AVFormatContext *streams, AVIOContext **bytes, const char *url, int flags,
                       AVDictionary **options)
{
    (void)streams;
    (void)bytes;
    (void)url;
    (void)flags;
    (void)options;
    return AVERROR(EPERM);
}

static int open_streams(struct video_input *input)
{
    input->streams = avformat_alloc_context();
    if (!input->streams) {
        return AVERROR(ENOMEM);
    }
    input->streams->pb = input->bytes;
    // FFmpeg would take a join to an earlier recording for a wrap of the stamps, and add 26 hours.
    // The frame clock carries on over both.
    input->streams->correct_ts_overflow = 0;
    AVDictionary *options = NULL;
    // A file's name is kept from FFmpeg, so that the contents decide the format. Going by the name,
    // FFmpeg would accept any text file as video.
    const char *name = "";
    if (url_is(input->job->address)) {
        name = input->job->address;
        network_allow_parts(input->job, input->streams, &options);
        av_dict_set_int(&options, "live_start_index", -segments_ahead, 0);
    } else {
        input->streams->io_open = refuse_part;
        av_dict_set(&options, "protocol_whitelist", "none", 0);
    }
    const int code = avformat_open_input(&input->streams, name, NULL, &options);
    av_dict_free(&options);
    return code;
}

static int probe_streams(struct video_input *input)
{
    AVFormatContext *streams = input->streams;
    // Reading adds to an index, so this must be counted first.
    const int best = av_find_best_stream(streams, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    int listed = 0;
    if (best >= 0) {
        listed = avformat_index_get_entries_count(streams->streams[best]);
    }
    if (streams->nb_streams > 0 && (input_is(input, "avi") || input_is(input, "mp4"))) {
        input->listed_packets = listed;
    }
    if (!input_is_recording(input)) {
        streams->max_analyze_duration = live_analysis_microseconds;
    }
    messages_watch_demuxer(streams);
    const int code = avformat_find_stream_info(streams, NULL);
    if (av_find_best_stream(streams, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0) != best) {
        input->listed_packets = 0;
    }
    return code;
}

int input_find_video(struct video_input *input)
{
    // RTSP describes its own streams, and probing them would delay the first frame.
    if (input->bytes) {
        int code = open_streams(input);
        if (code >= 0) {
            code = probe_streams(input);
        }
        if (code < 0) {
            return code;
        }
    }
    AVFormatContext *streams = input->streams;
    const AVCodec *decodable = NULL;
    const int index = av_find_best_stream(streams, AVMEDIA_TYPE_VIDEO, -1, -1, &decodable, 0);
    if (index < 0) {
        return index;
    }
    for (unsigned i = 0; i < streams->nb_streams; i++) {
        streams->streams[i]->discard = (int)i == index ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
    }
    input->video = streams->streams[index];
    // A demuxer that has a "framerate" option has no timestamps of its own.
    input->bare = av_opt_find(streams, "framerate", NULL, 0, AV_OPT_SEARCH_CHILDREN);
    return 0;
}

int input_read(struct video_input *input, AVPacket *packet)
{
    av_packet_move_ref(packet, input->first);
    while (packet->size == 0 || packet->stream_index != input->video->index) {
        av_packet_unref(packet);
        const int code = av_read_frame(input->streams, packet);
        if (code < 0) {
            return code;
        }
    }
    return 0;
}

bool input_is(const struct video_input *input, const char *format)
{
    return av_match_name(format, input->streams->iformat->name);
}

bool input_has_type(const struct video_input *input, const char *start)
{
    uint8_t *type = NULL;
    av_opt_get(input->bytes, "mime_type", AV_OPT_SEARCH_CHILDREN, &type);
    const bool found = type && av_stristart((const char *)type, start, NULL);
    av_free(type);
    return found;
}

bool input_is_parsed(const struct video_input *input)
{
    const bool is_mpeg = input->streams->iformat->flags & AVFMT_TS_DISCONT;
    return !input->bytes || input->bare || is_mpeg;
}

bool input_is_recording(const struct video_input *input)
{
    if (!input->bytes) {
        return false;
    }
    if (input_is(input, "hls") || input_is(input, "dash")) {
        return input->streams->duration > 0;
    }
    const int64_t size = avio_size(input->bytes);
    return size > 0 && (input->bytes->seekable || size < endless_bytes);
}

double input_stamp(const struct video_input *input, int64_t ticks)
{
    if (ticks == AV_NOPTS_VALUE || input->bare) {
        return NAN;
    }
    return (double)ticks * av_q2d(input->video->time_base);
}

double input_fps(const struct video_input *input)
{
    const AVRational rate = av_guess_frame_rate(input->streams, input->video, NULL);
    if (rate.num <= 0 || rate.den <= 0 || input->bare) {
        return 0;
    }
    return av_q2d(rate);
}

enum extent input_extent(const struct video_job *job)
{
    if (url_is(job->address)) {
        return EXTENT_UNKNOWN;
    }
    FILE *file = fopen(job->address, "rbe");
    if (!file) {
        return EXTENT_UNKNOWN;
    }
    const enum extent extent = extent_check(file);
    fclose(file);
    return extent;
}
