#include "base/error.h"

#include "base/secrets.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    secrets_conceal(error->message, sizeof error->message);
    error->code = code;
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    const struct error cause = *error;
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    return error_set(error, cause.code, "%s: %s", context, cause.message);
}

bool error_no_memory(struct error *error)
{
    return error_set(error, EX_OSERR, "out of memory; use smaller frames, or raise the limit");
}
