#include "source/stream/identify.h"

#include <string.h>
#include <strings.h>

static const struct container *const containers[] = {
    &y4m_container,
    &png_container,
    &mjpeg_container,
    &pnm_container,
};

// Whether the settings describe raw frames, and the stream's size, if known, is a whole number of
// them.
static bool looks_raw(const struct reader *reader, const struct source_settings *settings,
                      const struct pixel_format *format)
{
    if (!format || format->coding != CODING_PLAIN || !settings->width || !settings->height) {
        return false;
    }
    const struct pixel_planes planes =
        pixel_format_planes(format, settings->width, settings->height, settings->stride);
    return !reader->seekable || reader_remaining(reader) % (off_t)planes.bytes == 0;
}

// Cameras start an HTTP body with the boundary, a line break or a part's headers.
static bool looks_multipart(const char *magic)
{
    static const char *const starts[] = {"--", "content-", "x-", "http/1"};
    magic += strspn(magic, "\r\n");
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (strncasecmp(magic, starts[i], strlen(starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

// MP4, Matroska or AVI.
static bool looks_like_video(const uint8_t *magic)
{
    return memcmp(magic + 4, "ftyp", 4) == 0 || memcmp(magic, "\x1a\x45\xdf\xa3", 4) == 0 ||
           memcmp(magic, "RIFF", 4) == 0;
}

const struct container *identify_container(const struct reader *reader,
                                           const struct scanner *scanner)
{
    if (reader->decoded && !scanner->pictures_follow) {
        return &video_container;
    }
    uint8_t magic[CONTAINER_MAGIC_BYTES + 1] = {0};
    memcpy(magic, reader_data(reader), MIN(CONTAINER_MAGIC_BYTES, reader_held(reader)));
    const struct source_request *request = scanner->request;
    const struct pixel_format *format =
        reader->decoded ? NULL : pixel_format_named(request->settings->format);
    const bool raw = looks_raw(reader, request->settings, format);
    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        if (containers[i]->matches(magic) && !(containers[i]->short_magic && raw)) {
            return containers[i];
        }
    }
    if (reader->decoded || (!format && looks_multipart((const char *)magic))) {
        return &mjpeg_container;
    }
    const bool has_path = reader->seekable && strcmp(request->path, "-") != 0;
    if (has_path && !raw && (!format || looks_like_video(magic))) {
        return &video_container;
    }
    if (format && format->coding == CODING_JPEG) {
        return &mjpeg_container;
    }
    return &raw_container;
}
