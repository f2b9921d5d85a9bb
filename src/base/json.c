#include "base/json.h"

#include "base/text.h"

#include <math.h>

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
