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

enum {
    QUEUE_BYTES = 64 * KIB,
    MESSAGE_BYTES = 2048,
    PREFIX_BYTES = 32, // the program's name and the priority
};
static const double FLUSH_SECONDS = 0.2;

static struct writer queue; // zeroed until log_queue()
static atomic_uint lost_lines;

bool log_queue(struct error *error)
{
    atexit(log_flush);
    return writer_start(&queue, STDERR_FILENO, QUEUE_BYTES, error);
}

void log_flush(void)
{
    writer_flush(&queue, FLUSH_SECONDS);
}

static const char *label_of(int priority)
{
    switch (priority) {
    case LOG_ERR:
        return "error: ";
    case LOG_WARNING:
        return "warning: ";
    default:
        return "";
    }
}

static bool put_line(int priority, const char *message)
{
    char line[MESSAGE_BYTES + PREFIX_BYTES];
    int length;
    if (getenv("JOURNAL_STREAM") && getenv("NOTIFY_SOCKET")) {
        length = snprintf(line, sizeof line, "<%d>%s", priority, message);
    } else {
        length = snprintf(line, sizeof line, "camstat: %s%s", label_of(priority), message);
    }
    if (queue.bytes) {
        return writer_add_line(&queue, line, length);
    }
    return fprintf(stderr, "%s\n", line) > 0;
}

void log_line(int priority, struct log_repeat *repeat, const char *format, ...)
{
    char message[MESSAGE_BYTES];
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
    if (lost > 0 && !put_line(LOG_WARNING, note)) {
        lost_lines += lost;
    }
    if (!put_line(priority, message)) {
        lost_lines++;
    }
}
