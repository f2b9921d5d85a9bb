#include "base/log.h"

#include "base/hash.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>

__attribute__((format(printf, 4, 0))) static void write_line(int priority, const char *label,
                                                             struct log_repeat *repeat,
                                                             const char *format, va_list arguments)
{
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    if (repeat) {
        const uint64_t hash = hash_bytes(HASH_START, message, strlen(message));
        if (hash == repeat->last) {
            return;
        }
        repeat->last = hash;
    }
    // A file or device name must not be able to forge a line or drive the terminal.
    for (char *c = message; *c; c++) {
        if (iscntrl((unsigned char)*c)) {
            *c = ' ';
        }
    }
    if (getenv("JOURNAL_STREAM") && getenv("NOTIFY_SOCKET")) {
        fprintf(stderr, "<%d>%s\n", priority, message);
    } else {
        fprintf(stderr, "camstat: %s%s\n", label, message);
    }
}

void log_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(LOG_ERR, "error: ", NULL, format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(LOG_WARNING, "warning: ", NULL, format, arguments);
    va_end(arguments);
}

void log_info(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(LOG_INFO, "", NULL, format, arguments);
    va_end(arguments);
}

void log_warning_once(struct log_repeat *repeat, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(LOG_WARNING, "warning: ", repeat, format, arguments);
    va_end(arguments);
}
