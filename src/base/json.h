// What camstat adds to jansson, which makes all JSON outside the frame path.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#define JSON_FORMAT (JSON_COMPACT | JSON_REAL_PRECISION(15))

// Bytes that are not UTF-8 become U+FFFD, where json_string() would fail. NULL gives null.
json_t *json_from_text(const char *text);
// An integer if it is whole, and null if it is not finite.
json_t *json_from_number(double number);
// Text with two hexadecimal digits for each byte.
json_t *json_from_bytes(const void *bytes, size_t size);
// The reverse. False unless it is such text, for just so many bytes.
bool json_to_bytes(const json_t *json, void *bytes, size_t size);
