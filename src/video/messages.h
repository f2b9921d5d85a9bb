// Captures FFmpeg's log, which is the only place where it reports a camera's responses, a failed
// TLS handshake, and damage that it has skipped. None of the log reaches stderr, since it quotes
// passwords.
#pragma once

#include "source/video/dialogue.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

void messages_listen(void);

// What the log has shown about the latest connection. Only the thread that currently reads the
// input may use it.
struct connection_log {
    struct dialogue dialogue;
    bool transport_requested; // an RTSP camera has been asked to send its stream
    char tls_problem[256];
};

struct connection_log *messages_connection(void);

// From now on, notes where this demuxer loses data. For the same thread.
void messages_watch_demuxer(const AVFormatContext *streams);
// Whether the demuxer has lost data at or before this offset in its input. Those gaps are then
// forgotten.
bool messages_take_gap(int64_t offset);

struct codec_complaints {
    bool damage;
    bool lost_slice;        // in H.264
    bool missing_reference; // likewise
};

// Call it before the codec is opened. Its threads may complain at any time.
void messages_watch_codec(AVCodecContext *codec);
// Returns the complaints since the last call.
struct codec_complaints messages_take_complaints(void);
