// The output of camstat-video, as a kind of stream.
#include "source/driver.h"
#include "source/format/container.h"
#include "source/video/protocol.h"

#include <string.h>

static enum scan_status video_scan(struct scanner *scanner, struct error *error)
{
    struct video_record record;
    if (scanner->size < sizeof record) {
        return SCAN_MORE;
    }
    memcpy(&record, scanner->bytes, sizeof record);
    if (record.magic != VIDEO_MAGIC) {
        error_set(error, EX_SOFTWARE, VIDEO_PROGRAM " cannot be understood; install camstat again");
        return SCAN_FAILED;
    }
    scanner->skip = sizeof record;
    if (record.kind == VIDEO_DAMAGED) {
        error_set(error, EX_DATAERR, "a frame is damaged, or is built on one that was");
        return SCAN_CORRUPT;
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
