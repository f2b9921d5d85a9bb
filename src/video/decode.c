#include "video/decode.h"

#include "base/process.h"
#include "base/url.h"
#include "video/output.h"

#include <ctype.h>
#include <libavcodec/avcodec.h>

struct decoding {
    const struct video_job *job;
    AVStream *stream;
    AVCodecContext *codec;
    AVFrame *frame;
    struct video_record record; // what all frames share
    bool joining;               // a live stream, before its first key frame
    bool spoilt;                // by damage, which lasts until the next key frame
    int64_t count;              // of frames, whole or not
    double first_time;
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
    const AVRational rate = av_guess_frame_rate(streams, decoding->stream, NULL);
    record->fps = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0;
    record->layout.orientation = find_orientation(decoding->stream);
    const char *name = avcodec_get_name(codec->id);
    for (size_t i = 0; name[i] && i < sizeof record->codec - 1; i++) {
        record->codec[i] = (char)toupper(name[i]);
    }
    return avcodec_open2(decoding->codec, codec, NULL);
}

// A difference within the container's own rounding is none.
static double find_lateness(struct decoding *decoding)
{
    const double tick = av_q2d(decoding->stream->time_base);
    const int64_t ticks = decoding->frame->best_effort_timestamp;
    if (ticks == AV_NOPTS_VALUE || decoding->record.fps == 0) {
        return 0;
    }
    const double steady = (double)decoding->count / decoding->record.fps;
    if (isnan(decoding->first_time)) {
        decoding->first_time = (double)ticks * tick - steady;
    }
    const double late = (double)ticks * tick - decoding->first_time - steady;
    return fabs(late) <= MIN(tick, 0.001) ? 0 : late;
}

static void note_damage(struct decoding *decoding)
{
    decoding->spoilt = true;
    if (!decoding->joining) {
        decoding->count++;
        output_record((struct video_record){.kind = VIDEO_DAMAGED});
    }
}

static bool send_frame(struct decoding *decoding, struct error *error)
{
    const AVFrame *frame = decoding->frame;
    if (is_key(frame)) {
        decoding->joining = decoding->spoilt = false;
    }
    if (decoding->joining || decoding->spoilt || frame->decode_error_flags ||
        frame->flags & AV_FRAME_FLAG_CORRUPT) {
        note_damage(decoding);
        return true;
    }
    const AVRational rate = decoding->codec->framerate;
    if (decoding->record.fps == 0 && decoding->count == 0 && rate.num > 0 && rate.den > 0) {
        decoding->record.fps = av_q2d(rate);
    }
    decoding->record.late = find_lateness(decoding);
    if (decoding->count++ == 1) {
        process_trim_memory();
    }
    return output_frame(decoding->record, frame, decoding->job->colour, error);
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
        note_damage(decoding);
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
    if (!decode_packet(decoding, NULL, error)) {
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
        .first_time = NAN,
    };
    AVPacket *packet = av_packet_alloc();
    const bool done = packet && decoding.frame ? decode_packets(&decoding, streams, packet, error)
                                               : error_no_memory(error);
    av_packet_free(&packet);
    av_frame_free(&decoding.frame);
    avcodec_free_context(&decoding.codec);
    return done;
}
