// One of FFmpeg's decoders, in software or in hardware. Functions return FFmpeg's error codes.
#pragma once

#include "video/input.h"

#include <libavcodec/avcodec.h>

struct codec {
    const struct video_input *input;
    AVCodecContext *context;
    const AVCodec *hardware; // the decoder, if it is in hardware
    AVBufferRef *device;     // the device that it uses, or NULL if it opens its own
    AVFrame *on_device;
    int threads;
};

// In software, on one thread. The caller closes it, even after a failure.
int codec_open(struct codec *codec, const struct video_input *input);
void codec_close(struct codec *codec);

// Each of the next three functions drops the frames that the decoder holds, so a key frame must
// come next.
//
// Switches to the first hardware decoder that can decode this packet, if there is one.
int codec_try_hardware(struct codec *codec, const AVPacket *key);
// Changes to software on this many threads. Each after the first delays frames by one.
int codec_use_software(struct codec *codec, int threads);
int codec_reset(struct codec *codec);

// The name of the hardware decoder, or "".
const char *codec_hardware_name(const struct codec *codec);
// How many frames the decoder holds back.
int codec_delay(const struct codec *codec);
// Whether a packet holds only metadata or parameter sets, which FFmpeg's H.264 decoder would report
// as damage.
bool codec_finds_no_picture(const struct codec *codec, const AVPacket *packet);
// A NULL packet drains the frames that the decoder holds, after which the codec must be reset.
int codec_send(struct codec *codec, const AVPacket *packet);
// The frame is in host memory.
int codec_receive(struct codec *codec, AVFrame *frame);
