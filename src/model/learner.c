#include "model/learner.h"

#include "base/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void learner_say(const struct learner_context *context, const char *format, ...)
{
    char line[PATH_MAX + KIB];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_blank_controls(line);
    fprintf(context->out, "%s\n", line);
}

// In "1,200" the comma may be a decimal one, or may set off the thousands.
static bool is_ambiguous(const char *value)
{
    const char *comma = strchr(value, ',');
    return comma && value[0] != '0' && strlen(comma) == strlen(",000");
}

bool learner_parse_number(const char *value, double *number, struct error *error)
{
    char text[64];
    const bool fits = snprintf(text, sizeof text, "%s", value) < (int)sizeof text;
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    char *end = NULL;
    *number = strtod(text, &end);
    if (!fits || end == text || *end || !isfinite(*number)) {
        return error_set(error, EX_USAGE, "\"%.100s\" is not a number; give one, with no unit",
                         value);
    }
    if (is_ambiguous(value)) {
        return error_set(error, EX_USAGE,
                         "\"%s\" can be read in two ways; leave out the comma, or use a point",
                         value);
    }
    return true;
}
