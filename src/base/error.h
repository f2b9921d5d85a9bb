// A failure on its way to the user. A function that can fail returns false or NULL and fills the
// error that it was given; a command or the top of a thread logs it.
#pragma once

#include "base/util.h"

#include <stdbool.h>
#include <sysexits.h>

struct error {
    int code;           // the exit code, from sysexits.h
    char message[1024]; // the cause, then the cure
};

// All return false, so that a caller can end with `return error_set(...)`.
bool error_set(struct error *error, int code, const char *format, ...) PRINTF_LIKE(3);
// Puts "context: " before the message.
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_no_memory(struct error *error);
