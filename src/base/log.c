#include "base/log.h"

#include "base/hash.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/writer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct writer queue; // zeroed until log_queue()
static atomic_uint lost_lines;

bool log_queue(struct error *error)
{
    atexit(log_flush);
    return writer_start(&queue, STDERR_FILENO, 64 * KIB, error);
}

void log_flush(void)
{
    writer_flush(&queue, 0.2);
}

static bool put_line(int priority, const char *message)
{
    const char *label = priority == LOG_ERR       ? "error: "
                        : priority == LOG_WARNING ? "warning: "
                                                  : "";
    char line[2048 + 32];
    const int length = getenv("JOURNAL_STREAM") && getenv("NOTIFY_SOCKET")
                           ? snprintf(line, sizeof line, "<%d>%s", priority, message)
                           : snprintf(line, sizeof line, "camstat: %s%s", label, message);
    return queue.bytes ? writer_add_line(&queue, line, length) : fprintf(stderr, "%s\n", line) > 0;
}

void log_line(int priority, struct log_repeat *repeat, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    secrets_conceal(message, sizeof message);
    if (repeat) {
        const uint64_t hash = hash_bytes(HASH_START, message, strlen(message));
        if (hash == repeat->last) {
            return;
        }
        repeat->last = hash;
    }
    text_blank_controls(message);
    const unsigned lost = atomic_exchange(&lost_lines, 0);
    char note[64];
    snprintf(note, sizeof note, "%u lines are lost, since the log was not read", lost);
    lost_lines += lost > 0 && !put_line(LOG_WARNING, note) ? lost : 0;
    lost_lines += !put_line(priority, message);
}
