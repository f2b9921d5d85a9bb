// PGM and PPM, binary or in decimal, and PFM. A file may hold one picture after another.
#include "source/driver.h"
#include "source/format/container.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A number is refused once it has reached this and has another digit, so that it cannot overflow.
enum { NUMBER_LIMIT = 100000000 };

enum {
    MAX_HEADER_BYTES = 64 * KIB,
    MAX_WORD_BYTES = 40,
    DECIMAL_SAMPLE_BYTES = 7,
};

static const struct kind {
    const char *name;
    int channels;
    uint8_t letter;
    bool decimal, floating;
} kinds[] = {
    {"PGM", 1, '2', true, false},  {"PPM", 3, '3', true, false}, {"PGM", 1, '5', false, false},
    {"PPM", 3, '6', false, false}, {"PFM", 1, 'f', false, true}, {"PFM", 3, 'F', false, true},
};

struct cursor {
    const uint8_t *at, *end;
    const uint8_t *word; // the last one passed, which ends at `at`
};

static const struct kind *find_kind(const uint8_t *magic)
{
    const bool apart = isspace(magic[2]) || magic[2] == '#';
    for (size_t i = 0; magic[0] == 'P' && apart && i < COUNT_OF(kinds); i++) {
        if (magic[1] == kinds[i].letter) {
            return &kinds[i];
        }
    }
    return NULL;
}

static void pass_comment(struct cursor *cursor)
{
    while (cursor->at < cursor->end && *cursor->at != '\n' && *cursor->at != '\r') {
        cursor->at++;
    }
}

// Passes spaces, comments and one word. Returns whether anything comes after the word.
static bool pass_word(struct cursor *cursor)
{
    while (cursor->at < cursor->end && (isspace(*cursor->at) || *cursor->at == '#')) {
        if (*cursor->at++ == '#') {
            pass_comment(cursor);
        }
    }
    cursor->word = cursor->at;
    while (cursor->at < cursor->end && !isspace(*cursor->at) && *cursor->at != '#') {
        cursor->at++;
    }
    return cursor->at < cursor->end;
}

// The last word's value, or -1 if it is not a whole number of a sane size.
static int whole_word(const struct cursor *cursor)
{
    int value = 0;
    for (const uint8_t *digit = cursor->word; digit < cursor->at; digit++) {
        if (!isdigit(*digit) || value >= NUMBER_LIMIT) {
            return -1;
        }
        value = value * 10 + *digit - '0';
    }
    return value;
}

// The last word's value, or 0 if it is not a number.
static double real_word(const struct cursor *cursor)
{
    char text[MAX_WORD_BYTES];
    snprintf(text, sizeof text, "%.*s", (int)(cursor->at - cursor->word),
             (const char *)cursor->word);
    char *rest;
    const double value = strtod(text, &rest);
    if (*rest != '\0' || !isfinite(value)) {
        return 0;
    }
    return value;
}

static size_t sample_count(const struct layout *layout)
{
    return (size_t)layout->width * layout->height * (layout->model == COLOUR_GREY ? 1 : 3);
}

static bool decode_decimal(const struct packet *packet, struct jpeg *jpeg, const uint8_t *body,
                           uint8_t *pixels, struct error *error)
{
    (void)jpeg;
    struct cursor cursor = {.at = body, .end = body + packet->body};
    for (size_t i = 0; i < sample_count(&packet->layout); i++) {
        pass_word(&cursor);
        const int value = whole_word(&cursor);
        if (value < 0 || value > packet->layout.white) {
            return error_set(error, EX_DATAERR, "sample %zu is not a whole number from 0 to %d",
                             i + 1, packet->layout.white);
        }
        if (packet->layout.sample == SAMPLE_U8) {
            pixels[i] = value;
        } else {
            ((uint16_t *)pixels)[i] = value;
        }
    }
    return true;
}

static enum scan_status scan_decimal(struct scanner *scanner, struct error *error)
{
    struct packet *packet = &scanner->packet;
    union scan_progress *progress = &scanner->progress;
    const size_t samples = sample_count(&packet->layout);
    packet->decode = decode_decimal;
    packet->largest_body = samples * DECIMAL_SAMPLE_BYTES;
    progress->at = MAX(progress->at, packet->head);
    struct cursor cursor = {
        .at = scanner->bytes + progress->at,
        .end = scanner->bytes + scanner->size,
    };
    for (; progress->samples < samples; progress->samples++) {
        if (!pass_word(&cursor) && (!scanner->ended || cursor.word == cursor.at)) {
            error_set(error, EX_DATAERR, "two samples are more than %d bytes apart",
                      MAX_HEADER_BYTES);
            if (scanner->size - progress->at > MAX_HEADER_BYTES) {
                return SCAN_FAILED;
            }
            return SCAN_MORE;
        }
        if (*cursor.word == 'P') {
            scanner->skip = cursor.word - scanner->bytes;
            error_set(error, EX_DATAERR, "a picture is cut short");
            return SCAN_CORRUPT;
        }
        progress->at = cursor.at - scanner->bytes;
    }
    packet->body = progress->at - packet->head;
    return SCAN_PACKET;
}

// Leaves the cursor on the first byte of the pixels. Returns false if that has not come yet.
static bool pass_header(struct cursor *cursor, struct cursor words[3])
{
    const uint8_t *start = cursor->at;
    for (int i = 0; i < 3; i++) {
        if (!pass_word(cursor)) {
            return false;
        }
        words[i] = *cursor;
    }
    if (*cursor->at == '#') {
        pass_comment(cursor);
    }
    if (cursor->end - cursor->at < 2) {
        return false;
    }
    // One space ends the header, unless its lines end in CR LF.
    const bool crlf =
        memcmp(cursor->at, "\r\n", 2) == 0 &&
        (memmem(start, cursor->at - start, "\r\n", 2) || !memchr(start, '\r', cursor->at - start));
    cursor->at += crlf ? 2 : 1;
    return true;
}

static enum scan_status scan_picture(struct scanner *scanner, const struct kind *kind,
                                     struct error *error)
{
    struct cursor cursor = {
        .at = scanner->bytes + 2,
        .end = scanner->bytes + MIN(scanner->size, MAX_HEADER_BYTES),
    };
    struct cursor words[3];
    if (!pass_header(&cursor, words)) {
        error_set(error, EX_DATAERR, "the %s header is longer than %d bytes", kind->name,
                  MAX_HEADER_BYTES);
        if (scanner->size < MAX_HEADER_BYTES) {
            return SCAN_MORE;
        }
        return SCAN_FAILED;
    }
    const int width = whole_word(&words[0]);
    const int height = whole_word(&words[1]);
    int white = 1;
    double scale = 1; // its sign is the byte order
    if (kind->floating) {
        scale = real_word(&words[2]);
    } else {
        white = whole_word(&words[2]);
    }
    if (width < 0 || height < 0 || white < 1 || white > UINT16_MAX || scale == 0) {
        error_set(error, EX_DATAERR, "the %s header must give a width, a height and %s", kind->name,
                  kind->floating ? "a scale other than 0" : "a maximum from 1 to 65535");
        return SCAN_FAILED;
    }
    if (!source_check_size(width, height, error)) {
        return SCAN_FAILED;
    }
    struct pixel_format format = *pixel_format_named(kind->channels == 1 ? "GREY" : "RGB24");
    if (kind->floating) {
        format.bits = 32;
    } else if (white > UINT8_MAX) {
        format.bits = 16;
    } else {
        format.bits = 8;
    }
    scanner->format = kind->name;
    struct packet *packet = &scanner->packet;
    *packet = packet_plain(&format, width, height, 0, true);
    packet->layout.white = white;
    packet->head = cursor.at - scanner->bytes;
    packet->big_endian = scale > 0;
    packet->bottom_up = kind->floating;
    if (kind->decimal) {
        return scan_decimal(scanner, error);
    }
    return SCAN_PACKET;
}

static enum scan_status pnm_scan(struct scanner *scanner, struct error *error)
{
    if (scanner->bytes[0] != 'P') {
        return scanner_seek(scanner, "P", 1);
    }
    if (scanner->size < 3) {
        return SCAN_MORE;
    }
    const struct kind *kind = find_kind(scanner->bytes);
    scanner->skip = 1;
    if (!kind) {
        return SCAN_SKIP;
    }
    return scan_picture(scanner, kind, error);
}

static bool pnm_matches(const uint8_t *magic)
{
    return find_kind(magic) != NULL;
}

static bool pnm_may_follow(const uint8_t *bytes, size_t size)
{
    struct cursor cursor = {.at = bytes, .end = bytes + size};
    pass_word(&cursor);
    const size_t left = cursor.end - cursor.word;
    if (left == 0) {
        return true;
    }
    if (left < 3) {
        return *cursor.word == 'P';
    }
    return pnm_matches(cursor.word);
}

const struct container pnm_container = {
    .matches = pnm_matches,
    .short_magic = true,
    .scan = pnm_scan,
    .may_follow = pnm_may_follow,
};
