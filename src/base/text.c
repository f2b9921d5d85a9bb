#include "base/text.h"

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
    text->overflowed = false;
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
    text->overflowed |= count > room(text);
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
            text->overflowed |= count > room(text);
            text->length += MIN(count, room(text));
            return;
        }
        text_flush(text);
    }
}

void text_json_number(struct text *text, double value)
{
    if (!isfinite(value)) {
        text_add(text, "null");
    } else if (fabs(value) < 0x1p53 && value == floor(value)) {
        text_printf(text, "%lld", (long long)value);
    } else {
        text_printf(text, "%.12g", value);
    }
}

size_t text_utf8_length(const char *string)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    if (bytes[0] < 0x80) {
        return 1;
    }
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) {
        return 0;
    }
    const size_t length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3f);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void text_json_string(struct text *text, const char *string)
{
    text_add(text, "\"");
    while (*string) {
        const size_t length = text_utf8_length(string);
        if (length == 0) {
            text_add(text, "\\ufffd");
        } else if (*string == '"' || *string == '\\') {
            text_printf(text, "\\%c", *string);
        } else if ((unsigned char)*string < ' ') {
            text_printf(text, "\\u%04x", (unsigned)*string);
        } else {
            text_bytes(text, string, length);
        }
        string += MAX(length, 1);
    }
    text_add(text, "\"");
}
