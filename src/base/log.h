// One-line messages on stderr, from any thread, with no allocation.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <syslog.h>

// Remembers the last warning, so that a retry loop logs it only once. Zero it when the fault is
// over.
struct log_repeat {
    uint64_t last;
};

#define log_error(...) log_line(LOG_ERR, NULL, __VA_ARGS__)
#define log_warning(...) log_line(LOG_WARNING, NULL, __VA_ARGS__)
#define log_warning_once(repeat, ...) log_line(LOG_WARNING, repeat, __VA_ARGS__)
#define log_info(...) log_line(LOG_INFO, NULL, __VA_ARGS__)
void log_line(int priority, struct log_repeat *repeat, const char *format, ...) PRINTF_LIKE(3);

// From now on logging never blocks: a message is queued or, if the queue is full, counted as lost.
bool log_queue(struct error *error);
// Gives the queue a moment to empty. exit() calls it.
void log_flush(void);
