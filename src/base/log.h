// One-line messages on stderr, from any thread, with no allocation.
#pragma once

#include "base/util.h"

#include <stdint.h>

void log_error(const char *format, ...) PRINTF_LIKE(1);
void log_warning(const char *format, ...) PRINTF_LIKE(1);
void log_info(const char *format, ...) PRINTF_LIKE(1);

// Remembers the last warning, so that a retry loop says it once. Zero it when the fault is over.
struct log_repeat {
    uint64_t last;
};

void log_warning_once(struct log_repeat *repeat, const char *format, ...) PRINTF_LIKE(2);
