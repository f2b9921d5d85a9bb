// Builds text in a fixed buffer. camstat never calls setlocale(), so numbers always have a point.
#pragma once

#include "base/util.h"

#include <stdbool.h>
#include <stdio.h>

struct text {
    char *data; // always terminated
    size_t capacity;
    size_t length;
    size_t overflowed; // bytes that did not fit and were cut
    FILE *drain;       // if set, a full buffer is written here instead of overflowing
};

struct text text_over(char *buffer, size_t capacity);
void text_clear(struct text *text);
// Writes what is held to the drain, and clears it.
void text_flush(struct text *text);

void text_bytes(struct text *text, const char *bytes, size_t count);
void text_add(struct text *text, const char *string);
// One call's output must fit the buffer, even with a drain.
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);

// Replaces control characters with spaces, so that a file's or a device's name cannot forge a line
// or drive a terminal.
void text_blank_controls(char *string);
// A double holds every whole number below this exactly.
#define TEXT_EXACT_INTEGER_LIMIT 0x1p53
// Whole numbers in full, others to 12 digits, and `null` for what is not finite.
void text_json_number(struct text *text, double value);
// Quoted and escaped.
void text_json_string(struct text *text, const char *string);
bool text_is_utf8(const char *string);
// Adds a string as valid UTF-8, with U+FFFD for each bad byte. `escape`, which may be NULL, writes
// the quotes, backslashes and control characters.
void text_escape(struct text *text, const char *string, void (*escape)(struct text *, char));
