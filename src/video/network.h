// Connects to cameras with FFmpeg. The job's login goes to the job's host, through any redirects,
// and to no other. Functions return FFmpeg's error codes.
#pragma once

#include "source/video/protocol.h"

#include <libavformat/avformat.h>

bool network_is_rtsp(const char *address);

// Opens an HTTP address: the job's, or a part of its playlist. `given` may be NULL.
int network_open_bytes(const struct video_job *job, const char *address, const AVDictionary *given,
                       AVIOContext **bytes);
// Lets `streams`, which is yet to be opened, fetch the parts of a playlist. The job must outlive
// it.
void network_allow_parts(const struct video_job *job, AVFormatContext *streams,
                         AVDictionary **options);
// Opens the job's RTSP address over TCP, or else over UDP. Only a packet shows that a transport
// works, so the first is read. ENOTSUP means that a certificate cannot be checked.
int network_open_rtsp(const struct video_job *job, AVFormatContext **streams, AVPacket *first);

// Makes every wait on the network fail from this monotonic time on. Any thread may call it.
void network_set_deadline(double deadline);
