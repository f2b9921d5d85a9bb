// YUV4MPEG2: a line of tags, then frames of planar pixels, each after a line of its own.
#include "source/driver.h"
#include "source/format/container.h"

#include <stdlib.h>
#include <string.h>

static const char stream_magic[] = "YUV4MPEG2";
static const char frame_magic[] = "FRAME";

static const struct colour_space {
    const char *name;
    enum colour_model model;
    int shift_x, shift_y;
    bool alpha;
} colour_spaces[] = {
    {"420", COLOUR_YUV, 1, 1, false},      {"420jpeg", COLOUR_YUV, 1, 1, false},
    {"420mpeg2", COLOUR_YUV, 1, 1, false}, {"420paldv", COLOUR_YUV, 1, 1, false},
    {"411", COLOUR_YUV, 2, 0, false},      {"422", COLOUR_YUV, 1, 0, false},
    {"440", COLOUR_YUV, 0, 1, false},      {"444", COLOUR_YUV, 0, 0, false},
    {"444alpha", COLOUR_YUV, 0, 0, true},  {"mono", COLOUR_GREY, 0, 0, false},
};

struct tags {
    long long width, height;
    double fps;
    const char *space;
    enum source_range range;
};

// Whether the bytes agree with `magic` as far as both go.
static bool agrees(const uint8_t *bytes, size_t size, const char *magic)
{
    return memcmp(bytes, magic, MIN(size, strlen(magic))) == 0;
}

// 0 for what is not a whole number that ends at `end`.
static long long whole_number(const char *text, char end)
{
    char *rest;
    const long long value = strtoll(text, &rest, 10);
    return *rest == end ? value : 0;
}

static double frame_rate(const char *ratio)
{
    const char *colon = strchr(ratio, ':');
    if (!colon) {
        return 0;
    }
    const long long frames = whole_number(ratio, ':');
    const long long seconds = whole_number(colon + 1, '\0');
    if (frames <= 0 || seconds <= 0) {
        return 0;
    }
    return (double)frames / (double)seconds;
}

static struct tags parse_tags(char *line)
{
    struct tags tags = {.space = "420"};
    char *rest;
    for (char *tag = strtok_r(line, " \r", &rest); tag; tag = strtok_r(NULL, " \r", &rest)) {
        if (tag[0] == 'W') {
            tags.width = whole_number(tag + 1, '\0');
        } else if (tag[0] == 'H') {
            tags.height = whole_number(tag + 1, '\0');
        } else if (tag[0] == 'F') {
            tags.fps = frame_rate(tag + 1);
        } else if (tag[0] == 'C') {
            tags.space = tag + 1;
        } else if (strcmp(tag, "XCOLORRANGE=FULL") == 0) {
            tags.range = RANGE_FULL;
        } else if (strcmp(tag, "XCOLORRANGE=LIMITED") == 0) {
            tags.range = RANGE_LIMITED;
        }
    }
    return tags;
}

// Reads a name such as "420jpeg", "422p10" or "mono16".
static const struct colour_space *find_colour_space(const char *name, int *bits)
{
    for (size_t i = 0; i < COUNT_OF(colour_spaces); i++) {
        const size_t length = strlen(colour_spaces[i].name);
        if (strncmp(name, colour_spaces[i].name, length) != 0) {
            continue;
        }
        const char *depth = name + length;
        long long value = 8;
        if (*depth == 'p') {
            value = whole_number(depth + 1, '\0');
        } else if (*depth) {
            value = whole_number(depth, '\0');
        }
        if (value >= 8 && value <= 16) {
            *bits = (int)value;
            return &colour_spaces[i];
        }
    }
    return NULL;
}

static bool read_header(struct scanner *scanner, struct error *error)
{
    char line[Y4M_MAX_LINE];
    memcpy(line, scanner->y4m_header, sizeof line);
    const struct tags tags = parse_tags(line);
    if (tags.width == 0 || tags.height == 0) {
        return error_set(error, EX_DATAERR, "the Y4M header has no valid width (W) and height (H)");
    }
    if (!source_check_size(tags.width, tags.height, error)) {
        return false;
    }
    struct pixel_format format = {.components = {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}};
    const struct colour_space *space = find_colour_space(tags.space, &format.bits);
    if (!space) {
        return error_set(error, EX_DATAERR,
                         "the Y4M colour space C%.32s is unknown; write it with `-pix_fmt yuv420p`",
                         tags.space);
    }
    format.model = space->model;
    format.shift_x = space->shift_x;
    format.shift_y = space->shift_y;
    struct packet *packet = &scanner->packet;
    *packet = packet_plain(&format, (int)tags.width, (int)tags.height, 0, scanner->request->colour);
    if (space->alpha) {
        packet->tail += (size_t)packet->layout.components[0].stride * packet->layout.height;
    }
    if (tags.range != RANGE_AUTO) {
        packet->layout.limited = tags.range == RANGE_LIMITED;
    }
    scanner->format = "Y4M";
    scanner->fps = tags.fps;
    return true;
}

static enum scan_status y4m_scan(struct scanner *scanner, struct error *error)
{
    const bool header = agrees(scanner->bytes, scanner->size, stream_magic);
    if (!header && !agrees(scanner->bytes, scanner->size, frame_magic)) {
        return scanner_seek(scanner, frame_magic, strlen(frame_magic));
    }
    const uint8_t *newline = memchr(scanner->bytes, '\n', MIN(scanner->size, Y4M_MAX_LINE));
    if (!newline && scanner->size < Y4M_MAX_LINE) {
        return SCAN_MORE;
    }
    if (!newline) {
        error_set(error, EX_DATAERR, "a Y4M header is longer than %d bytes", Y4M_MAX_LINE);
        return SCAN_FAILED;
    }
    const size_t length = newline - scanner->bytes;
    if (header) {
        snprintf(scanner->y4m_header, Y4M_MAX_LINE, "%.*s", (int)length, scanner->bytes);
    }
    // Again for each frame, since a reload may have asked for colour.
    if (!read_header(scanner, error)) {
        return SCAN_FAILED;
    }
    scanner->skip = scanner->packet.head = length + 1;
    return header ? SCAN_SKIP : SCAN_PACKET;
}

static bool y4m_matches(const uint8_t *magic)
{
    return agrees(magic, CONTAINER_MAGIC_BYTES, stream_magic);
}

static bool y4m_may_follow(const uint8_t *bytes, size_t size)
{
    const bool last_newline = size <= 2 && bytes[size - 1] == '\n';
    return agrees(bytes, size, frame_magic) || agrees(bytes, size, stream_magic) || last_newline;
}

const struct container y4m_container = {
    .matches = y4m_matches,
    .scan = y4m_scan,
    .may_follow = y4m_may_follow,
};
