#include "base/json.h"

#include "base/text.h"

#include <math.h>

json_t *json_from_text(const char *text)
{
    char buffer[4 * KIB];
    struct text clean = text_over(buffer, sizeof buffer);
    text_escape(&clean, text ? text : "", NULL);
    return text ? json_string(buffer) : json_null();
}

json_t *json_from_number(double number)
{
    if (!isfinite(number)) {
        return json_null();
    }
    return fabs(number) < 0x1p53 && number == floor(number) ? json_integer((json_int_t)number)
                                                            : json_real(number);
}
