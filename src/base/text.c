#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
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

void text_json_number(struct text *text, double value)
{
    if (!isfinite(value)) {
        text_add(text, "null");
    } else if (fabs(value) < TEXT_EXACT_INTEGER_LIMIT && value == floor(value)) {
        text_printf(text, "%lld", (long long)value);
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

void text_escape(struct text *text, const char *string, void (*escape)(struct text *, char))
{
    while (*string) {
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
