#include "video/decode.h"

#include "base/process.h"
#include "base/url.h"
#include "video/output.h"

#include <ctype.h>
#include <libavcodec/avcodec.h>
#include <libavutil/opt.h>

struct decoding {
    const struct video_job *job;
    AVStream *stream;
    AVCodecContext *codec;
    AVFrame *frame;
    struct video_record record; // what all frames share
    bool joining;               // a live stream, before its first key frame
    bool spoilt;                // by damage, which lasts until the next key frame
    int64_t count;              // of frames, whole or not
    bool stamped;               // the container has times, which a bare stream lacks
    AVFrame *held;              // a file's frame, which waits for the next one's stamp; or empty
};

// A phone stores the sensor's rows, and a matrix says which way is up.
static struct frame_orientation find_orientation(const AVStream *stream)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    const AVPacketSideData *data =
        av_packet_side_data_get(stream->codecpar->coded_side_data,
                                stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    const int32_t *matrix = data ? (const int32_t *)data->data : NULL;
#else
    const int32_t *matrix =
        (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
    if (!matrix) {
        return (struct frame_orientation){0};
    }
    const bool transposed = llabs(matrix[1]) > llabs(matrix[0]);
    return (struct frame_orientation){transposed, matrix[transposed ? 3 : 0] < 0,
                                      matrix[transposed ? 1 : 4] < 0};
}

static bool is_key(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_KEY
    return frame->flags & AV_FRAME_FLAG_KEY;
#else
    return frame->key_frame;
#endif
}

static int open_codec(struct decoding *decoding, AVFormatContext *streams)
{
    const AVCodec *codec = NULL;
    const int index = av_find_best_stream(streams, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
    if (index < 0) {
        return index;
    }
    for (unsigned i = 0; i < streams->nb_streams; i++) {
        streams->streams[i]->discard = (int)i == index ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
    }
    decoding->stream = streams->streams[index];
    decoding->codec = avcodec_alloc_context3(codec);
    if (!decoding->codec ||
        avcodec_parameters_to_context(decoding->codec, decoding->stream->codecpar) < 0) {
        return AVERROR(ENOMEM);
    }
    decoding->codec->pkt_timebase = decoding->stream->time_base;
    decoding->codec->max_pixels = (int64_t)FRAME_MAX_SIDE * FRAME_MAX_SIDE;
    decoding->codec->flags |= decoding->job->colour ? 0 : AV_CODEC_FLAG_GRAY;

    struct video_record *record = &decoding->record;
    // The demuxer of a bare stream makes up stamps from its option `framerate`, by default 25.
    // There only the codec can state a rate.
    decoding->stamped = !av_opt_find(streams, "framerate", NULL, 0, AV_OPT_SEARCH_CHILDREN);
    const AVRational rate = av_guess_frame_rate(streams, decoding->stream, NULL);
    if (decoding->stamped && rate.num > 0 && rate.den > 0) {
        record->fps = av_q2d(rate);
    }
    record->layout.orientation = find_orientation(decoding->stream);
    const char *name = avcodec_get_name(codec->id);
    for (size_t i = 0; name[i] && i < sizeof record->codec - 1; i++) {
        record->codec[i] = (char)toupper(name[i]);
    }
    return avcodec_open2(decoding->codec, codec, NULL);
}

static double stamp_of(const struct decoding *decoding, const AVFrame *frame)
{
    if (!decoding->stamped || frame->best_effort_timestamp == AV_NOPTS_VALUE) {
        return NAN;
    }
    return (double)frame->best_effort_timestamp * av_q2d(decoding->stream->time_base);
}

static bool send_held(struct decoding *decoding, double next_stamp, struct error *error)
{
    if (!decoding->held->buf[0]) {
        return true;
    }
    decoding->record.stamp = stamp_of(decoding, decoding->held);
    decoding->record.next_stamp = next_stamp;
    const bool sent = output_frame(decoding->record, decoding->held, decoding->job->colour, error);
    av_frame_unref(decoding->held);
    return sent;
}

static bool note_damage(struct decoding *decoding, struct error *error)
{
    if (!send_held(decoding, NAN, error)) {
        return false;
    }
    decoding->spoilt = true;
    if (!decoding->joining) {
        decoding->count++;
        output_record((struct video_record){.kind = VIDEO_DAMAGED});
    }
    return true;
}

static bool send_frame(struct decoding *decoding, struct error *error)
{
    const AVFrame *frame = decoding->frame;
    if (is_key(frame)) {
        decoding->joining = decoding->spoilt = false;
    }
    if (decoding->joining || decoding->spoilt || frame->decode_error_flags ||
        frame->flags & AV_FRAME_FLAG_CORRUPT) {
        return note_damage(decoding, error);
    }
    const AVRational rate = decoding->codec->framerate;
    if (decoding->record.fps == 0 && decoding->count == 0 && rate.num > 0 && rate.den > 0) {
        decoding->record.fps = av_q2d(rate);
    }
    if (decoding->count++ == 1) {
        process_trim_memory();
    }
    // Only the next stamp tells an outlier from a gap, but a live frame cannot wait for it.
    if (!send_held(decoding, stamp_of(decoding, frame), error)) {
        return false;
    }
    av_frame_move_ref(decoding->held, decoding->frame);
    if (url_is(decoding->job->address)) {
        return send_held(decoding, NAN, error);
    }
    return true;
}

// A NULL packet brings out the frames that the decoder still holds.
static bool decode_packet(struct decoding *decoding, const AVPacket *packet, struct error *error)
{
    int code = packet && packet->flags & AV_PKT_FLAG_CORRUPT
                   ? AVERROR_INVALIDDATA
                   : avcodec_send_packet(decoding->codec, packet);
    while (code >= 0 && (code = avcodec_receive_frame(decoding->codec, decoding->frame)) >= 0) {
        if (!send_frame(decoding, error)) {
            return false;
        }
    }
    if (code != AVERROR(EAGAIN) && code != AVERROR_EOF) {
        return note_damage(decoding, error);
    }
    return true;
}

static bool decode_packets(struct decoding *decoding, AVFormatContext *streams, AVPacket *packet,
                           struct error *error)
{
    int code = open_codec(decoding, streams);
    if (code < 0) {
        return input_fail(decoding->job, code, error);
    }
    while ((code = av_read_frame(streams, packet)) >= 0) {
        const bool sent = packet->stream_index != decoding->stream->index || packet->size == 0 ||
                          decode_packet(decoding, packet, error);
        av_packet_unref(packet);
        if (!sent) {
            return false;
        }
    }
    if (!decode_packet(decoding, NULL, error) || !send_held(decoding, NAN, error)) {
        return false;
    }
    if (code != AVERROR_EOF && !url_is(decoding->job->address)) {
        return error_set(error, EX_DATAERR, "the video is damaged or cut short: %s",
                         av_err2str(code));
    }
    return code == AVERROR_EOF || input_fail(decoding->job, code, error);
}

bool decode_video(const struct video_job *job, AVFormatContext *streams, struct error *error)
{
    struct decoding decoding = {
        .job = job,
        .frame = av_frame_alloc(),
        .joining = url_is(job->address) && streams->duration <= 0,
        .held = av_frame_alloc(),
    };
    AVPacket *packet = av_packet_alloc();
    const bool done = packet && decoding.frame && decoding.held
                          ? decode_packets(&decoding, streams, packet, error)
                          : error_no_memory(error);
    av_packet_free(&packet);
    av_frame_free(&decoding.frame);
    av_frame_free(&decoding.held);
    avcodec_free_context(&decoding.codec);
    return done;
}
