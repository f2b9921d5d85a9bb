// A job's file or address, as FFmpeg has opened it. Functions return FFmpeg's error codes.
#pragma once

#include "source/format/extent.h"
#include "source/video/protocol.h"

#include <libavformat/avformat.h>

// A zeroed input is closed.
struct video_input {
    const struct video_job *job;
    AVIOContext *bytes;       // NULL for RTSP
    AVFormatContext *streams; // NULL for a file or HTTP, until input_find_video()
    AVStream *video;
    bool bare;          // there is no container, and FFmpeg makes up the times and the rate
    int listed_packets; // of video, in the index that the container came with
    AVPacket *first;    // a packet that was read while opening, or an empty one
};

// The caller closes the input, even after a failure.
int input_open(struct video_input *input, const struct video_job *job);
void input_close(struct video_input *input);
// Chooses the best video stream, and discards the others.
int input_find_video(struct video_input *input);
// Reads the next packet of that stream that is not empty.
int input_read(struct video_input *input, AVPacket *packet);

// Whether the container has this name among FFmpeg's names for it.
bool input_is(const struct video_input *input, const char *format);
// Whether the HTTP content type starts with this, such as "image/".
bool input_has_type(const struct video_input *input, const char *start);
// Whether a frame's end is known only from the start of the next, as in RTP and MPEG-TS.
bool input_is_parsed(const struct video_input *input);
// Whether the input is a recording, which has an end, and not a camera's live stream.
bool input_is_recording(const struct video_input *input);
// In seconds. NAN if there is none, or if FFmpeg has made it up, as for a bare stream.
double input_stamp(const struct video_input *input, int64_t ticks);
// The rate that the container states, or 0.
double input_fps(const struct video_input *input);
// Of the job's file. EXTENT_UNKNOWN for an address.
enum extent input_extent(const struct video_job *job);
