#include "video/codec.h"

#include "source/format/bitstream.h"
#include "video/messages.h"
#include "video/output.h"

static int reopen(struct codec *codec)
{
    const AVStream *stream = codec->input->video;
    const AVCodec *decoder = codec->hardware;
    if (!decoder) {
        decoder = avcodec_find_decoder(stream->codecpar->codec_id);
    }
    avcodec_free_context(&codec->context);
    AVCodecContext *context = codec->context = avcodec_alloc_context3(decoder);
    if (!context || avcodec_parameters_to_context(context, stream->codecpar) < 0) {
        return AVERROR(ENOMEM);
    }
    context->pkt_timebase = stream->time_base;
    context->max_pixels = (int64_t)FRAME_MAX_SIDE * FRAME_MAX_SIDE;
    // Slice threads would turn off FFmpeg's detection of damage, so only frame threads are used.
    context->thread_type = FF_THREAD_FRAME;
    context->thread_count = codec->threads;
    if (codec->device) {
        context->hw_device_ctx = av_buffer_ref(codec->device);
    }
    if (!codec->input->job->colour && !codec->hardware) {
        context->flags |= AV_CODEC_FLAG_GRAY;
    }
    messages_watch_codec(context);
    messages_take_complaints();
    return avcodec_open2(context, decoder, NULL);
}

int codec_use_software(struct codec *codec, int threads)
{
    codec->hardware = NULL;
    av_buffer_unref(&codec->device);
    codec->threads = threads;
    return reopen(codec);
}

int codec_open(struct codec *codec, const struct video_input *input)
{
    *codec = (struct codec){.input = input, .on_device = av_frame_alloc()};
    if (!codec->on_device) {
        return AVERROR(ENOMEM);
    }
    return codec_use_software(codec, 1);
}

void codec_close(struct codec *codec)
{
    av_frame_free(&codec->on_device);
    avcodec_free_context(&codec->context);
    av_buffer_unref(&codec->device);
}

int codec_reset(struct codec *codec)
{
    // V4L2's decoders cannot be flushed.
    if (codec->hardware && !codec->device) {
        return reopen(codec);
    }
    avcodec_flush_buffers(codec->context);
    messages_take_complaints();
    return 0;
}

// A device that opens may still lack the codec, its profile or the size, and FFmpeg then silently
// decodes in software. So the only proof is to decode a frame.
static bool decodes_in_hardware(struct codec *codec, const AVPacket *key)
{
    AVFrame *frame = av_frame_alloc();
    bool works = frame && reopen(codec) >= 0;
    if (works) {
        // With intra refresh the first frame is partial.
        codec->context->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
        works = codec_send(codec, key) >= 0 && codec_send(codec, NULL) >= 0 &&
                codec_receive(codec, frame) >= 0 &&
                (!codec->device || codec->context->hw_frames_ctx) &&
                output_needs_no_conversion(frame);
    }
    av_frame_free(&frame);
    return works;
}

// Looks for a hardware accelerator, where FFmpeg parses and a device decodes. VA-API, NVDEC and the
// stateless decoders of V4L2 work this way.
static bool find_device(struct codec *codec, const AVPacket *key)
{
    const AVCodecHWConfig *config;
    for (int i = 0; (config = avcodec_get_hw_config(codec->hardware, i)); i++) {
        if (config->methods & AV_CODEC_HW_CONFIG_METHOD_HW_DEVICE_CTX &&
            av_hwdevice_ctx_create(&codec->device, config->device_type, NULL, NULL, 0) >= 0 &&
            decodes_in_hardware(codec, key)) {
            return true;
        }
        av_buffer_unref(&codec->device);
    }
    return false;
}

int codec_try_hardware(struct codec *codec, const AVPacket *key)
{
    void *iterator = NULL;
    while ((codec->hardware = av_codec_iterate(&iterator))) {
        const AVCodec *decoder = codec->hardware;
        if (!av_codec_is_decoder(decoder) ||
            decoder->id != codec->input->video->codecpar->codec_id) {
            continue;
        }
        bool works;
        if (decoder->capabilities & AV_CODEC_CAP_HARDWARE) {
            works = decodes_in_hardware(codec, key);
        } else {
            works = find_device(codec, key);
        }
        if (works) {
            return reopen(codec);
        }
    }
    return codec_use_software(codec, 1);
}

const char *codec_hardware_name(const struct codec *codec)
{
    if (codec->device) {
        return av_hwdevice_get_type_name(((const AVHWDeviceContext *)codec->device->data)->type);
    }
    return codec->hardware ? codec->hardware->name : "";
}

int codec_delay(const struct codec *codec)
{
    return codec->context->has_b_frames + codec->threads - 1;
}

bool codec_finds_no_picture(const struct codec *codec, const AVPacket *packet)
{
    // Extra data that starts with a 1 is an avcC record. Its fifth byte gives the size of the
    // length before each NAL unit.
    const AVCodecContext *context = codec->context;
    const bool has_lengths = context->extradata_size > 4 && context->extradata[0] == 1;
    int length_bytes = 0;
    if (has_lengths) {
        length_bytes = (context->extradata[4] & 3) + 1;
    }
    return context->codec_id == AV_CODEC_ID_H264 &&
           bitstream_h264_lacks_picture(packet->data, packet->size, length_bytes);
}

int codec_send(struct codec *codec, const AVPacket *packet)
{
    // FFmpeg does not report a packet with no picture as an error while it is allowed to skip
    // frames.
    const bool lacks_picture = packet && codec_finds_no_picture(codec, packet);
    codec->context->skip_frame = lacks_picture ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
    return avcodec_send_packet(codec->context, packet);
}

int codec_receive(struct codec *codec, AVFrame *frame)
{
    int code = avcodec_receive_frame(codec->context, frame);
    if (code < 0 || !frame->hw_frames_ctx) {
        return code;
    }
    av_frame_move_ref(codec->on_device, frame);
    code = av_hwframe_transfer_data(frame, codec->on_device, 0);
    if (code >= 0) {
        code = av_frame_copy_props(frame, codec->on_device);
    }
    av_frame_unref(codec->on_device);
    return code;
}
