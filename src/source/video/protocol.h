// What camstat and camstat-video say to each other. The job is the program's stdin, and records are
// its stdout. If it fails, it exits with the error's code, and its last line is the message.
#pragma once

#include "base/option.h"
#include "model/frame.h"

#define VIDEO_PROGRAM "camstat-video"

// Changes with the structs, so that the two halves of different versions refuse each other.
enum { VIDEO_MAGIC = 0x63760000 + sizeof(struct layout) };

struct video_job {
    uint32_t magic;
    char address[2 * OPTION_PATH_SIZE]; // with its login; or a file's path
    char ca_file[OPTION_PATH_SIZE];
    bool tls_verify;
    bool colour;
    bool repeat;         // a single picture is fetched again
    double snapshot_fps; // at this rate
    double timeout;      // seconds, for each wait on the network
};

enum video_record_kind {
    VIDEO_FRAME,    // layout.bytes of pixels follow
    VIDEO_DAMAGED,  // a frame is left out
    VIDEO_PICTURES, // all that follows is pictures as the server sent them, for camstat to decode
};

struct video_record {
    uint32_t magic;
    enum video_record_kind kind;
    struct layout layout;
    char codec[16];
    double fps; // 0 unless the source states it
    // The source's own times of this frame and, in a file, of the next. Seconds, or NAN if none.
    double stamp, next_stamp;
};
