#include "base/json.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_from_text(const char *text)
{
    if (!text) {
        return json_null();
    }
    char buffer[4 * KIB];
    struct text clean = text_over(buffer, sizeof buffer);
    text_escape(&clean, text, NULL);
    return json_string(buffer);
}

json_t *json_from_number(double number)
{
    if (!isfinite(number)) {
        return json_null();
    }
    if (fabs(number) < TEXT_EXACT_INTEGER_LIMIT && number == floor(number)) {
        return json_integer((json_int_t)number);
    }
    return json_real(number);
}

static const char HEX_DIGITS[] = "0123456789abcdef";

json_t *json_from_bytes(const void *bytes, size_t size)
{
    char *digits = malloc(2 * size + 1);
    if (!digits) {
        return NULL;
    }
    for (size_t i = 0; i < size; i++) {
        const unsigned char byte = ((const unsigned char *)bytes)[i];
        digits[2 * i] = HEX_DIGITS[byte / 16];
        digits[2 * i + 1] = HEX_DIGITS[byte % 16];
    }
    json_t *json = json_stringn_nocheck(digits, 2 * size);
    free(digits);
    return json;
}

bool json_to_bytes(const json_t *json, void *bytes, size_t size)
{
    const char *digits = json_string_value(json);
    if (!digits || json_string_length(json) != 2 * size || strspn(digits, HEX_DIGITS) != 2 * size) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        const char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        ((unsigned char *)bytes)[i] = (unsigned char)strtoul(pair, NULL, 16);
    }
    return true;
}
