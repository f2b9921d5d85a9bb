// What camstat and camstat-video say to each other. The job is the program's stdin, and records are
// its stdout. If it fails, it exits with the error's code, and its last line is the message.
// For a job that is to `encode`, records follow the job on stdin, each with its pixels as packed
// RGB.
#pragma once

#include "base/hash.h"
#include "base/option.h"
#include "model/frame.h"

#define VIDEO_PROGRAM "camstat-video"

struct video_job {
    uint32_t magic;
    char address[2 * OPTION_PATH_SIZE]; // with its login; or a file's path
    bool encode;                        // the file is to be written, and not read
    char ca_file[OPTION_PATH_SIZE];
    bool tls_verify;
    bool colour;
    bool hardware;       // try a hardware decoder first
    bool live;           // an address's frames are wanted on time, rather than all of them
    double wanted_fps;   // of live video; 0 for all that there are
    bool repeat;         // a single picture is fetched again
    double snapshot_fps; // at this rate
    // The seconds for which camstat waits for the first frame, and for each later one.
    double first_timeout, timeout;
};

enum video_record_kind {
    VIDEO_FRAME,    // layout.bytes of pixels follow
    VIDEO_LOST,     // a frame is left out
    VIDEO_PICTURES, // all that follows is pictures as the server sent them, for camstat to decode
    VIDEO_HARDWARE, // `codec` names the hardware decoder that is used, or is empty if none works
};

enum video_loss {
    LOSS_DAMAGED,
    LOSS_CUT,          // it is missing from the end of a file
    LOSS_AWAITING_KEY, // live video arrives well, but cannot be decoded until its next key frame
    LOSS_BEHIND,       // the decoder is too slow for live video
};

struct video_record {
    uint32_t magic;
    enum video_record_kind kind;
    enum video_loss loss;
    struct layout layout;
    char codec[16];
    double fps; // 0 unless the source states it
    // The source's own times of this frame and, in a file, of the next. Seconds, or NAN if none.
    double stamp, next_stamp;
};

// Changes with the version and with the structs, so that halves of different builds refuse each
// other.
static inline uint32_t video_magic(void)
{
    const size_t sizes[] = {sizeof(struct video_job), sizeof(struct video_record),
                            sizeof(struct layout)};
    const uint64_t version = hash_bytes(HASH_START, CAMSTAT_VERSION, sizeof CAMSTAT_VERSION);
    return (uint32_t)hash_bytes(version, sizes, sizeof sizes);
}
