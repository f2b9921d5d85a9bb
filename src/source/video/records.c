// The output of camstat-video, as a kind of stream.
#include "base/log.h"
#include "source/driver.h"
#include "source/format/container.h"
#include "source/video/protocol.h"

#include <string.h>

// EX_TEMPFAIL says that the camera works, and that whole frames will come again by themselves.
static void explain_loss(enum video_loss loss, struct error *error)
{
    switch (loss) {
    case LOSS_CUT:
        error_set(error, EX_DATAERR, "the video is cut short");
        break;
    case LOSS_AWAITING_KEY:
        error_set(error, EX_TEMPFAIL,
                  "no frame can be decoded until the next key frame; to lose fewer, have the "
                  "camera send key frames more often");
        break;
    case LOSS_BEHIND:
        error_set(error, EX_TEMPFAIL,
                  "the decoder cannot keep up, and skips to a key frame; choose the camera's "
                  "smaller or slower stream, or try source.decoder = \"hardware\"");
        break;
    default:
        error_set(error, EX_DATAERR, "a frame is damaged, or depends on an earlier one that was");
    }
}

static void log_hardware(const struct video_record *record)
{
    if (record->codec[0]) {
        log_info("video is decoded in hardware, by %.*s", (int)sizeof record->codec, record->codec);
    } else {
        log_warning("none of FFmpeg's hardware decoders works for this video, so it is decoded in "
                    "software; check the device's driver and permissions");
    }
}

static enum scan_status video_scan(struct scanner *scanner, struct error *error)
{
    struct video_record record;
    if (scanner->size < sizeof record) {
        return SCAN_MORE;
    }
    memcpy(&record, scanner->bytes, sizeof record);
    if (record.magic != video_magic()) {
        error_set(error, EX_SOFTWARE, VIDEO_PROGRAM " cannot be understood; install camstat again");
        return SCAN_FAILED;
    }
    scanner->skip = sizeof record;
    if (record.kind == VIDEO_LOST) {
        explain_loss(record.loss, error);
        return SCAN_CORRUPT;
    }
    if (record.kind == VIDEO_HARDWARE) {
        log_hardware(&record);
        return SCAN_SKIP;
    }
    scanner->fps = record.fps;
    if (record.kind == VIDEO_PICTURES) {
        scanner->pictures_follow = true;
        return SCAN_SKIP;
    }
    if (!source_check_size(record.layout.width, record.layout.height, error)) {
        return SCAN_FAILED;
    }
    snprintf(scanner->codec, sizeof scanner->codec, "%.*s", (int)sizeof record.codec, record.codec);
    scanner->format = scanner->codec;
    scanner->packet = (struct packet){
        .layout = record.layout,
        .head = sizeof record,
        .body = record.layout.bytes,
        .largest_body = record.layout.bytes,
        .stamped = true,
        .stamp = record.stamp,
        .next_stamp = record.next_stamp,
    };
    return SCAN_PACKET;
}

const struct container video_container = {.scan = video_scan};
