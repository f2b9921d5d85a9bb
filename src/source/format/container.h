// The container formats of files and streams. Each finds frames in the bytes that it is given, and
// does no I/O itself.
#pragma once

#include "model/pixel_format.h"
#include "source/format/jpeg.h"
#include "source/source.h"

enum {
    CONTAINER_MAGIC_BYTES = 10,
    Y4M_MAX_LINE = 4096,
    CONTAINER_MAX_METADATA = 64 * MIB, // in one picture
};

// One frame as it is stored: a head to skip, a body, and a tail to skip. Sizes are in bytes.
struct packet {
    struct layout layout;
    size_t head, body, tail;
    // Decodes a body into pixels, or is NULL if the body is plain pixels. An encoded body lies
    // entirely within the bytes that were scanned.
    bool (*decode)(const struct packet *packet, struct jpeg *jpeg, const uint8_t *body,
                   uint8_t *pixels, struct error *error);
    size_t largest_body; // that an encoder could make for this layout
    bool stamped; // the stream has timestamps; the next two members are as in struct frame_timing
    double stamp, next_stamp;
    bool big_endian, bottom_up;
    bool has_tables; // a JPEG with Huffman tables of its own
    bool last;       // what follows in the file is not a frame, even if it looks like one
};

enum scan_status {
    SCAN_PACKET,
    SCAN_MORE,    // scan the same bytes again, with more after them
    SCAN_SKIP,    // `skip` bytes are no part of a frame
    SCAN_CORRUPT, // `skip` bytes were a frame, and the error says what is wrong with it
    // The error says why the stream cannot be read. If whole frames came before, the caller may
    // treat it as damage to this frame only.
    SCAN_FAILED,
};

struct scanner {
    // Set by the caller for each scan. There is at least one byte.
    const uint8_t *bytes;
    size_t size;
    bool ended; // no more will come

    const struct source_request *request;
    struct jpeg jpeg;
    const char *format; // for people
    double fps;         // 0 unless the stream states it
    char y4m_header[Y4M_MAX_LINE];
    bool in_video;                // among the boxes of an MP4 that follows a JPEG
    size_t box_left;              // bytes left in the current box
    char codec[OPTION_NAME_SIZE]; // as camstat-video names it
    bool pictures_follow;         // camstat-video now relays pictures, and sends no records
    struct packet packet;
    size_t skip;

    // How far a scan has come, so that no byte is looked at twice. The caller zeroes it whenever
    // the bytes start somewhere new.
    union scan_progress {
        struct jpeg_parser jpeg;
        struct {
            size_t at;
            size_t samples;  // of a decimal picture
            size_t searched; // a PNG, for the start of another
            struct frame_orientation orientation;
        };
    } progress;
};

struct container {
    // Given CONTAINER_MAGIC_BYTES, padded with zeros.
    bool (*matches)(const uint8_t *magic);
    bool short_magic; // raw pixels could match by chance
    enum scan_status (*scan)(struct scanner *scanner, struct error *error);
    // Whether these bytes can validly follow a whole frame. A truncated frame of fixed size
    // swallows the next frame's header, and this is the only way to notice. May be NULL.
    bool (*may_follow)(const uint8_t *bytes, size_t size);
};

extern const struct container mjpeg_container, png_container, pnm_container, raw_container,
    video_container, y4m_container;

// Describes a frame of plain pixels with no head. Planes that are not needed become its tail.
struct packet packet_plain(const struct pixel_format *format, int width, int height, int stride,
                           bool colour);
// Makes the pixels that the layout describes. A body of plain pixels may be `pixels` itself.
bool packet_unpack(const struct packet *packet, struct jpeg *jpeg, const uint8_t *body,
                   uint8_t *pixels, struct error *error);

// Skips to the next occurrence of `magic`. If there is none, it skips everything but a partial
// match at the end. The bytes must not start with the whole of `magic`.
enum scan_status scanner_seek(struct scanner *scanner, const void *magic, size_t length);
