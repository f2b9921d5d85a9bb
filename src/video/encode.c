#include "video/encode.h"

#include "base/util.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
#include <stdio.h>

enum {
    RGB_BYTES = 3,
    LARGEST_RATE_TERM = 60000, // of the frame rate as a fraction; MPEG-4 allows 16 bits
    FINE_QUANTISER = 3,        // for the older codecs, whose own default is a very low bit rate
};

// Each codec uses the options that it knows. With their defaults, H.264 and VP9 encode far more
// slowly than camstat measures.
static const char CODEC_OPTIONS[] = "preset=veryfast:crf=23:deadline=realtime:cpu-used=8";
// So that a browser can play an MP4 before it has all of it.
static const char FORMAT_OPTIONS[] = "movflags=+faststart";

struct encoding {
    AVFormatContext *file;
    AVCodecContext *codec;
    struct SwsContext *scaler;
    AVFrame *frame;
    AVPacket *packet;
    uint8_t *pixels; // as camstat sent them
    unsigned pixels_capacity;
    int64_t next_stamp; // the least that the next frame may have, in frames
};

// Each function below returns FFmpeg's code, which is negative for a failure.

static int open_codec(struct encoding *encoding, const struct video_record *first)
{
    const AVOutputFormat *format = encoding->file->oformat;
    const AVCodec *encoder = avcodec_find_encoder(format->video_codec);
    if (!encoder) {
        return AVERROR_ENCODER_NOT_FOUND;
    }
    AVCodecContext *codec = encoding->codec = avcodec_alloc_context3(encoder);
    if (!codec) {
        return AVERROR(ENOMEM);
    }
    // Chroma subsampling needs even sides.
    codec->width = FFALIGN(first->layout.width, 2);
    codec->height = FFALIGN(first->layout.height, 2);
    codec->pix_fmt = encoder->id == AV_CODEC_ID_GIF ? AV_PIX_FMT_RGB8 : AV_PIX_FMT_YUV420P;
    codec->colorspace = AVCOL_SPC_SMPTE170M;                 // which the scaler makes
    codec->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL; // lets MJPEG take limited-range YUV
    codec->framerate = av_d2q(first->fps, LARGEST_RATE_TERM);
    codec->time_base = av_inv_q(codec->framerate);
    codec->thread_count = 0;
    if (encoder->id != AV_CODEC_ID_H264) {
        codec->flags |= AV_CODEC_FLAG_QSCALE;
        codec->global_quality = FINE_QUANTISER * FF_QP2LAMBDA;
    }
    if (format->flags & AVFMT_GLOBALHEADER) {
        codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    AVDictionary *options = NULL;
    av_dict_parse_string(&options, CODEC_OPTIONS, "=", ":", 0);
    const int result = avcodec_open2(codec, encoder, &options);
    av_dict_free(&options);
    return result;
}

static int open_stream(struct encoding *encoding, const char *address)
{
    AVStream *stream = avformat_new_stream(encoding->file, NULL);
    if (!stream) {
        return AVERROR(ENOMEM);
    }
    stream->time_base = encoding->codec->time_base;
    stream->avg_frame_rate = encoding->codec->framerate;
    int result = avcodec_parameters_from_context(stream->codecpar, encoding->codec);
    if (result >= 0) {
        result = avio_open(&encoding->file->pb, address, AVIO_FLAG_WRITE);
    }
    if (result >= 0) {
        AVDictionary *options = NULL;
        av_dict_parse_string(&options, FORMAT_OPTIONS, "=", ":", 0);
        result = avformat_write_header(encoding->file, &options);
        av_dict_free(&options);
    }
    return result;
}

static int begin(struct encoding *encoding, const char *path, const struct video_record *first)
{
    // Without its scheme, a name with a colon would be taken for an address.
    char address[sizeof "file:" + sizeof((struct video_job){0}).address];
    snprintf(address, sizeof address, "file:%s", path);
    int result = avformat_alloc_output_context2(&encoding->file, NULL, NULL, address);
    if (result < 0) {
        return AVERROR_MUXER_NOT_FOUND;
    }
    result = open_codec(encoding, first);
    if (result < 0) {
        return result;
    }
    encoding->packet = av_packet_alloc();
    encoding->frame = av_frame_alloc();
    if (!encoding->packet || !encoding->frame) {
        return AVERROR(ENOMEM);
    }
    encoding->frame->width = encoding->codec->width;
    encoding->frame->height = encoding->codec->height;
    encoding->frame->format = encoding->codec->pix_fmt;
    encoding->frame->quality = encoding->codec->global_quality;
    result = av_frame_get_buffer(encoding->frame, 0);
    if (result < 0) {
        return result;
    }
    return open_stream(encoding, address);
}

// NULL stands for the end.
static int write_frame(struct encoding *encoding, const AVFrame *frame)
{
    int result = avcodec_send_frame(encoding->codec, frame);
    while (result >= 0) {
        result = avcodec_receive_packet(encoding->codec, encoding->packet);
        if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) {
            return 0;
        }
        if (result >= 0) {
            encoding->packet->duration = 1;
            av_packet_rescale_ts(encoding->packet, encoding->codec->time_base,
                                 encoding->file->streams[0]->time_base);
            result = av_interleaved_write_frame(encoding->file, encoding->packet);
        }
    }
    return result;
}

// A frame of another size is scaled to that of the first.
static int take_frame(struct encoding *encoding, const struct video_record *record)
{
    const int width = record->layout.width;
    const int height = record->layout.height;
    const size_t bytes = (size_t)width * height * RGB_BYTES;
    AVFrame *frame = encoding->frame;
    av_fast_padded_malloc(&encoding->pixels, &encoding->pixels_capacity, bytes);
    encoding->scaler =
        sws_getCachedContext(encoding->scaler, width, height, AV_PIX_FMT_RGB24, frame->width,
                             frame->height, frame->format, SWS_BILINEAR, NULL, NULL, NULL);
    if (!encoding->pixels || !encoding->scaler || av_frame_make_writable(frame) < 0) {
        return AVERROR(ENOMEM);
    }
    if (fread(encoding->pixels, 1, bytes, stdin) != bytes) {
        return AVERROR_EOF;
    }
    sws_scale(encoding->scaler, (const uint8_t *[4]){encoding->pixels}, (int[4]){width * RGB_BYTES},
              0, height, frame->data, frame->linesize);
    const int64_t stamp = llround(record->stamp * av_q2d(encoding->codec->framerate));
    frame->pts = MAX(stamp, encoding->next_stamp);
    encoding->next_stamp = frame->pts + 1;
    return write_frame(encoding, frame);
}

static int encode_records(struct encoding *encoding, const char *path)
{
    struct video_record record;
    if (fread(&record, sizeof record, 1, stdin) != 1) {
        return AVERROR_EOF;
    }
    int result = begin(encoding, path, &record);
    for (bool more = true; result >= 0 && more;) {
        result = take_frame(encoding, &record);
        more = result >= 0 && fread(&record, sizeof record, 1, stdin) == 1;
    }
    if (result >= 0) {
        result = write_frame(encoding, NULL);
    }
    if (result >= 0) {
        result = av_write_trailer(encoding->file);
    }
    if (result >= 0) {
        result = avio_closep(&encoding->file->pb);
    }
    return result;
}

bool encode_all(const struct video_job *job, struct error *error)
{
    struct encoding encoding = {0};
    const int result = encode_records(&encoding, job->address);
    if (encoding.file) {
        avio_closep(&encoding.file->pb);
    }
    avformat_free_context(encoding.file);
    avcodec_free_context(&encoding.codec);
    sws_freeContext(encoding.scaler);
    av_frame_free(&encoding.frame);
    av_packet_free(&encoding.packet);
    av_free(encoding.pixels);
    if (result == AVERROR_MUXER_NOT_FOUND || result == AVERROR_ENCODER_NOT_FOUND) {
        return error_set(error, EX_CANTCREAT,
                         "this FFmpeg cannot write that kind of video; try .mp4, .mkv or .avi");
    }
    if (result < 0) {
        return error_set(error, EX_CANTCREAT, "%s", av_err2str(result));
    }
    return true;
}
