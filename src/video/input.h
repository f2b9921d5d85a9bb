// Opens a job's file or address with FFmpeg.
#pragma once

#include "base/error.h"
#include "source/video/protocol.h"

#include <libavformat/avformat.h>

// Keeps FFmpeg's messages, which quote passwords, off stderr.
void input_quieten(void);
// Explains one of FFmpeg's error codes. Returns false.
bool input_fail(const struct video_job *job, int code, struct error *error);

// Whether the certificate of its address can be checked, if that is asked for.
bool input_can_verify(const struct video_job *job, struct error *error);
// The bytes of a file or an HTTP address, or NULL.
AVIOContext *input_open_bytes(const struct video_job *job, struct error *error);
// The streams in those bytes or, if they are NULL, of an RTSP address. Returns NULL on failure.
AVFormatContext *input_open_streams(const struct video_job *job, AVIOContext *bytes,
                                    struct error *error);
