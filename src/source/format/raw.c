// Frames with no header, described by the settings.
#include "source/format/container.h"

static enum scan_status raw_scan(struct scanner *scanner, struct error *error)
{
    const struct source_settings *settings = scanner->request->settings;
    const struct pixel_format *format = pixel_format_named(settings->format);
    if (!format) {
        error_set(
            error, EX_DATAERR,
            "is not Y4M, JPEG, PNG, PGM, PPM or PFM; give other video by its path or address, "
            "or pipe it through `ffmpeg -i - -f yuv4mpegpipe -`; for raw frames set source.format, "
            "width and height");
        return SCAN_FAILED;
    }
    if (format->coding != CODING_PLAIN) {
        error_set(error, EX_DATAERR, "%s is read only from cameras; convert the frames with ffmpeg",
                  format->name);
        return SCAN_FAILED;
    }
    if (settings->width == 0 || settings->height == 0) {
        error_set(error, EX_DATAERR, "raw %s frames need source.width and source.height",
                  format->name);
        return SCAN_FAILED;
    }
    scanner->format = format->name;
    scanner->packet = packet_plain(format, settings->width, settings->height, settings->stride,
                                   scanner->request->colour);
    return SCAN_PACKET;
}

const struct container raw_container = {.scan = raw_scan};
