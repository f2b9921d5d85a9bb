// What camstat adds to jansson, which makes all JSON outside the frame path.
#pragma once

#include <jansson.h>

#define JSON_FORMAT (JSON_COMPACT | JSON_REAL_PRECISION(15))

// Bytes that are not UTF-8 become U+FFFD, where json_string() would fail. NULL gives null.
json_t *json_from_text(const char *text);
// An integer if it is whole, and null if it is not finite.
json_t *json_from_number(double number);
