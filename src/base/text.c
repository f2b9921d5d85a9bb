#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct text text_over(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.data = buffer, .capacity = capacity};
}

void text_clear(struct text *text)
{
    text->data[0] = '\0';
    text->length = 0;
    text->overflowed = 0;
}

void text_flush(struct text *text)
{
    fwrite(text->data, 1, text->length, text->drain);
    text->data[0] = '\0';
    text->length = 0;
}

static size_t room(const struct text *text)
{
    return text->capacity - 1 - text->length;
}

void text_bytes(struct text *text, const char *bytes, size_t count)
{
    if (count > room(text) && text->drain) {
        text_flush(text);
        fwrite(bytes, 1, count, text->drain);
        return;
    }
    text->overflowed += count - MIN(count, room(text));
    count = MIN(count, room(text));
    memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_bytes(text, string, strlen(string));
}

void text_printf(struct text *text, const char *format, ...)
{
    for (;;) {
        va_list arguments;
        va_start(arguments, format);
        const size_t count =
            vsnprintf(text->data + text->length, room(text) + 1, format, arguments);
        va_end(arguments);
        if (count <= room(text) || !text->drain || text->length == 0) {
            text->overflowed += count - MIN(count, room(text));
            text->length += MIN(count, room(text));
            return;
        }
        text_flush(text);
    }
}

void text_blank_controls(char *string)
{
    for (; *string; string++) {
        if (iscntrl((unsigned char)*string)) {
            *string = ' ';
        }
    }
}

// Writes `scaled` over 10 to the power of `decimals`, with no zeros at the end of a fraction.
static void add_decimal(struct text *text, int64_t scaled, int decimals)
{
    uint64_t digits = (uint64_t)llabs(scaled);
    for (; decimals > 0 && digits % 10 == 0; decimals--) {
        digits /= 10;
    }
    char buffer[24];
    char *start = buffer + sizeof buffer;
    for (int place = 0; digits > 0 || place <= decimals; place++) {
        if (place == decimals && place > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + digits % 10);
        digits /= 10;
    }
    if (scaled < 0) {
        *--start = '-';
    }
    text_bytes(text, start, (size_t)(buffer + sizeof buffer - start));
}

// Most numbers are short, and are formatted by hand. printf() would give the same text for them,
// but would take most of the time of writing a long table.
void text_json_number(struct text *text, double value)
{
    const double size = fabs(value), millionths = round(value * 1e6);
    if (!isfinite(value)) {
        text_add(text, "null");
    } else if (size < TEXT_EXACT_INTEGER_LIMIT && value == floor(value)) {
        add_decimal(text, (int64_t)value, 0);
    } else if (size >= 1e-4 && size < 1e6 && millionths / 1e6 == value) {
        add_decimal(text, (int64_t)millionths, 6);
    } else {
        text_printf(text, "%.12g", value);
    }
}

// The length of the well-formed UTF-8 character at `string`, or 0.
static size_t utf8_length(const char *string)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    if (bytes[0] < 0x80) {
        return 1;
    }
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) {
        return 0;
    }
    size_t length = 2;
    if (bytes[0] >= 0xf0) {
        length = 4;
    } else if (bytes[0] >= 0xe0) {
        length = 3;
    }
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3f);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < smallest[length] || code > 0x10ffff || surrogate) {
        return 0;
    }
    return length;
}

bool text_is_utf8(const char *string)
{
    while (*string && utf8_length(string) > 0) {
        string += utf8_length(string);
    }
    return *string == '\0';
}

void text_escape(struct text *text, const char *string, void (*escape)(struct text *, char))
{
    while (*string) {
        size_t plain = 0;
        while (string[plain] >= ' ' && string[plain] <= '~' && string[plain] != '"' &&
               string[plain] != '\\') {
            plain++;
        }
        if (plain > 0) {
            text_bytes(text, string, plain);
            string += plain;
            continue;
        }
        const size_t length = utf8_length(string);
        if (length == 0) {
            text_add(text, "\uFFFD");
        } else if (escape && (*string == '"' || *string == '\\' || (unsigned char)*string < ' ')) {
            escape(text, *string);
        } else {
            text_bytes(text, string, length);
        }
        string += MAX(length, 1);
    }
}

static void escape_for_json(struct text *text, char c)
{
    if (c < ' ') {
        text_printf(text, "\\u%04x", c);
    } else {
        text_printf(text, "\\%c", c);
    }
}

void text_json_string(struct text *text, const char *string)
{
    text_add(text, "\"");
    text_escape(text, string, escape_for_json);
    text_add(text, "\"");
}
